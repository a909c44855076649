import { expect } from "@playwright/test";
import { ADMIN } from "@/test/support/web";
import {
  apply,
  button,
  card,
  collectErrors,
  downloaded,
  field,
  inspect,
  menuItem,
  pick,
  review,
  signIn,
  signedOutTest as test,
} from "./support/console";

test("an invited researcher launches a locked template, and an admin approves it", async ({
  page: admin,
  browser,
  baseURL,
}) => {
  test.slow();
  const guest = await (await browser.newContext({ baseURL })).newPage();
  const errors = [collectErrors(admin), collectErrors(guest)];
  await admin.goto("/");
  await signIn(admin);

  await test.step("the admin sets a policy and locks a template", async () => {
    await admin.goto("/team/policy");
    await field(admin, "Every run").check();
    await admin
      .getByRole("group", { name: "Nodes", exact: true })
      .getByRole("combobox")
      .selectOption("Block");
    await button(admin, "Save the policy").click();
    await expect(field(admin, "Most nodes in a deployment")).toHaveAccessibleDescription(/Required/);
    await field(admin, "Most nodes in a deployment").fill("５");
    await button(admin, "Save the policy").click();
    await expect(admin.getByText("Saved.")).toBeVisible();
    await inspect(admin, "policy");

    await admin.goto("/new/ehpc-cluster");
    await expect(card(admin, "Price")).toContainText("CN¥");
    await (await menuItem(admin, "Spec", "Save as a team template")).click();
    await field(admin, "Template name").fill("Approved cluster");
    await field(admin, "Lock the values").check();
    await field(admin.getByRole("dialog"), "Compute nodes").check();
    await inspect(admin, "lock");
    await button(admin, "Save").click();
    await expect(admin.getByText("Saved as Approved cluster.")).toBeVisible();
  });

  await test.step("the researcher joins by a link", async () => {
    await admin.goto("/team");
    await button(admin, "Invite").click();
    await field(admin, "Email").fill("Guest@Example.com");
    await button(admin, "Create the link").click();
    await guest.goto(await admin.getByRole("dialog").locator("pre").textContent());
    await field(guest, "Your name").fill("Guest");
    await field(guest, "Password").fill("the guest's long password");
    await inspect(guest, "join");
    await button(guest, "Join").click();
    await guest.getByRole("link", { name: "Team" }).click();
    await expect(button(guest, "Invite")).toHaveAccessibleDescription("Only an admin can do this.");
    await expect(card(guest, "Members of Default")).toContainText("guest@example.comOperator");
    await inspect(guest, "members");
  });

  await test.step("three inputs make a plan, within the guardrails", async () => {
    await guest.goto("/new");
    await guest.getByRole("link", { name: "Approved cluster" }).click();
    await field(guest, "Name").fill("folding");
    await pick(guest, "Key pair", "lab-key");
    await field(guest, "Compute nodes").fill("9");
    await expect(guest.getByText("This can grow to 10 nodes. The limit is 5.")).toBeVisible();
    await button(guest, "Review plan").click();
    await expect(guest.getByText("The team’s guardrails block this.")).toBeVisible();
    await inspect(guest, "locked-wizard");
    await field(guest, "Compute nodes").fill("3");
    await review(guest);
    for (const name of ["Apply", "Approve"]) await expect(button(guest, name)).toBeDisabled();
    await field(guest, "Comment").fill("For <b>Friday</b>");
    await button(guest, "Request approval").click();
    await expect(card(guest, "Approval")).toContainText("Requested");
  });

  await test.step("the admin approves from the inbox, and the researcher applies", async () => {
    await admin.goto("/deployments");
    await admin.getByRole("link", { name: "Inbox, 1 unread" }).click();
    await expect(admin.getByText("Guest asks for approval of run #1. For <b>Friday</b>")).toBeVisible();
    await inspect(admin, "inbox");
    await admin.getByRole("link", { name: /Approval requested · folding/ }).click();
    await expect(card(admin, "Price")).toContainText("+CN¥");
    await inspect(admin, "approval");
    await button(admin, "Approve").click();
    await apply(guest);
  });

  await test.step("the audit trail says who did what, and exports", async () => {
    await admin.goto("/team/audit");
    await field(admin, "Who").selectOption("Guest");
    await field(admin, "Acted on").fill("folding");
    await admin
      .getByRole("row", { name: /Saved a spec/ })
      .getByText(/changes$/)
      .click();
    await expect(admin.getByRole("row", { name: /Saved a spec/ })).toContainText("computeCount");
    await expect(admin.getByRole("row", { name: /Approved a plan|Signed in/ })).toHaveCount(0);
    await inspect(admin, "audit");
    expect((await downloaded(admin, button(admin, "CSV"))).toString()).toContain(
      "Guest,guest@example.com,,127.0.0.1,run.confirm,folding #1",
    );
  });

  await test.step("a channel shows why it was not reached, and a token is shown once", async () => {
    await admin.getByRole("link", { name: "Notifications" }).click();
    await button(admin, "Add a channel").click();
    await field(admin, "Name").fill("Ops");
    await field(admin, "Webhook URL").fill(`${baseURL}/hook`);
    await button(admin, "Save").click();
    await button(admin, "Send a test").click();
    await expect(card(admin, "Latest deliveries")).toContainText("The address is a private one.");
    await inspect(admin, "channels");
    await admin.goto("/profile?dialog=token");
    await field(admin, "Name").fill("CI");
    await button(admin, "Create").click();
    await expect(admin.getByRole("dialog")).toContainText("slw_");
    await button(admin, "Close").click();
    await inspect(admin, "profile");
  });

  await test.step("the admin resets the researcher's password, then removes them", async () => {
    await admin.goto("/team");
    await (await menuItem(admin, "Actions for Guest", "Reset password")).click();
    await button(admin, "Create the link").click();
    await guest.goto(await admin.getByRole("dialog").locator("pre").textContent());
    await field(guest, "New password").fill("the guest's next password");
    await inspect(guest, "reset");
    await button(guest, "Save and sign in").click();
    await expect(guest.getByRole("link", { name: "folding" })).toBeVisible();
    await button(admin, "Close").click();
    await (await menuItem(admin, "Actions for Guest", "Remove")).click();
    await button(admin, "Remove").click();
    await expect(button(guest, "Sign in")).toBeVisible();
  });

  await test.step("a second team shows nothing of the first", async () => {
    await button(admin, "New team").click();
    await field(admin, "Team name").fill("Second");
    await button(admin, "Save").click();
    await expect(admin.getByText("No deployments yet")).toBeVisible();
    await button(admin, "Admin · Second").click();
    await admin.getByRole("menuitemradio", { name: "Default" }).click();
    await expect(admin.getByRole("link", { name: "folding" })).toBeVisible();
  });
  expect(errors.flat()).toEqual([]);
});

test.describe("in a Chinese browser", () => {
  test.use({ locale: "zh-CN" });

  test("a cluster is deployed by keyboard alone", async ({ page }) => {
    const errors = collectErrors(page);
    const { keyboard } = page;
    async function tabTo(target) {
      await expect(target).toBeEnabled();
      for (
        let presses = 0;
        !(await target.evaluate((element) => element === document.activeElement));
        presses++
      ) {
        expect(presses, "Tab reaches it").toBeLessThan(80);
        await keyboard.press("Tab");
      }
    }
    const activate = (target) => tabTo(target).then(() => keyboard.press("Enter"));
    const type = (target, text) => tabTo(target).then(() => keyboard.type(text));

    await page.goto("/");
    await expect(button(page, "登录")).toBeEnabled();
    await type(field(page, "邮箱"), ADMIN.email);
    await type(field(page, "密码"), `${ADMIN.password}\n`);
    await expect(page.getByText("还没有部署")).toBeVisible();
    await activate(page.getByRole("link", { name: "新建部署" }));
    await activate(page.getByRole("link", { name: "E-HPC 集群", exact: true }));
    await type(field(page, "名称"), "keys");
    await activate(page.getByRole("combobox", { name: "密钥对" }));
    await expect(page.getByRole("option", { name: "lab-key" })).toBeVisible();
    await keyboard.type("lab-key\n");
    await expect(card(page, "价格")).toContainText(/¥[\d.]+\/小时/);
    await inspect(page, "chinese-wizard");
    await activate(button(page, "查看计划"));
    await activate(button(page, "执行"));
    await expect(page.getByText("计划已执行。")).toBeVisible();
    await activate(page.getByRole("link", { name: "查看部署" }));
    await expect(card(page, "连接方式")).toContainText("ssh");
    await inspect(page, "chinese-deployment");
    await page.goto("/team/audit");
    await expect(page.getByRole("row", { name: /确认计划/ })).toContainText(/\d{4}年\d+月\d+日/);

    await activate(button(page, "Admin"));
    await page.getByRole("menuitemradio", { name: "English" }).press("Enter");
    await expect(page.getByRole("heading", { name: "Team" })).toBeVisible();
    expect(errors).toEqual([]);
  });
});
