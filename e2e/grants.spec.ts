import { expect } from "@playwright/test";
import { ADMIN, ADMIN_TOKEN, Caller } from "@/test/support/web";
import {
  apply,
  button,
  card,
  collectErrors,
  field,
  inspect,
  menuItem,
  openDeployment,
  openTab,
  pick,
  review,
  signIn,
  test,
} from "./support/console";

test("a member deploys within a grant, is refused beyond it, and cannot touch production", async ({
  page,
  server,
  browser,
}) => {
  test.slow();
  const admin = new Caller(server, ADMIN_TOKEN);
  const production = (await admin.apply(await admin.planCluster("production"))).deployment;
  const { email } = await admin.invite("member");

  await test.step("the admin sets up a grant and a template", async () => {
    await page.goto("/costs/centres");
    await inspect(page, "cost-centres-empty");
    await button(page, "Add a cost centre").click();
    await field(page, "Name").fill("Folding grant");
    await field(page, "Test member").check();
    await button(page, "Save").click();
    await page.getByRole("link", { name: "Set a budget" }).click();
    // Its default comes with the overview, perhaps in the middle of the click.
    await expect(() => field(page, "Count Sandbox spend").check()).toPass();
    await field(page, "First day").fill(new Date(Date.now() - 864e5).toISOString().slice(0, 10));
    await field(page, "Last day").fill("2099-12-31");
    await field(page, "Total budget").fill("1000");
    await field(page, "Block spend that does not fit").check();
    await inspect(page, "grant-dialog");
    await button(page, "Save").click();
    await expect(page.getByRole("row", { name: /Folding grant/ })).toContainText("Blocks");

    await page.goto("/new/ehpc-cluster-v2");
    await pick(page, "Key pair", "lab-key");
    await expect(card(page, "Price")).toContainText("ecs.c7.xlarge");
    await (await menuItem(page, /Spec/, "Save as a team template")).click();
    await page.getByRole("dialog").getByRole("textbox").first().fill("Students");
    await page.getByRole("dialog").getByRole("checkbox").first().check();
    await field(page, "Open one value within bounds").selectOption("queues.0.maxCount");
    await field(page, "At least").fill("1");
    await inspect(page, "template-limits");
    await page.getByRole("dialog").getByRole("button", { name: /^Save/ }).click();
    await expect(page.getByRole("dialog")).toContainText("Students");
  });

  const student = await (await browser.newContext()).newPage();
  const errors = collectErrors(student);
  await student.goto("/");
  await signIn(student, { email, password: ADMIN.password });
  async function start(name) {
    await student.goto("/new");
    await student.getByRole("link", { name: "Students" }).click();
    await field(student, "Name").fill(name);
    await field(student, "Expires after (days)").fill("10");
  }

  await start("thesis");
  await field(student, "Maximum nodes").fill("5");
  await expect(student.getByText("Must be at most 4.").first()).toBeVisible();
  await field(student, "Maximum nodes").fill("2");
  await expect(card(student, "Budget of Folding grant")).toContainText(/LeftCN¥489\./);
  await inspect(student, "member-wizard");
  await review(student);
  await inspect(student, "member-plan");
  await apply(student);
  await openDeployment(student);
  await openTab(student, "Settings");
  await expect(card(student, "People and money")).toContainText("Folding grant 100%");

  await button(student, "Scale").click();
  await field(student, "Maximum nodes of compute").fill("4");
  await field(student, "Go back on").fill("2098-01-01T08:00");
  await review(student);
  await expect(card(student, "Price")).toContainText(/ChangeCN¥0\.00.*Change at full scale\+CN¥1,229/);
  await inspect(student, "scale-until");
  await apply(student);
  await openDeployment(student);
  await expect(student.getByText("it goes back to Maximum nodes of compute: 2")).toBeVisible();

  await start("another");
  await expect(
    student.getByText(/Of the budget for Folding grant, 489\.\d\d of 1,000 CNY is left/),
  ).toBeVisible();
  await inspect(student, "member-refused");
  await student.goto(`/deployments/${production.id}?tab=settings`);
  await expect(button(student, "Destroy")).toBeDisabled();
  await expect(button(student, "Edit")).toBeDisabled();
  await inspect(student, "not-shared");
  expect(errors).toEqual([]);

  await page.goto("/team");
  await (await menuItem(page, "Actions for Test member", "Remove")).click();
  await expect(page.getByRole("dialog")).toContainText("Ownsthesis");
  await inspect(page, "remove-member");
  await button(page.getByRole("dialog"), "Remove").click();
  await expect(page.getByRole("row", { name: /Test member/ })).toBeHidden();
});
