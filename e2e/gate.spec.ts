import { expect } from "@playwright/test";
import { ADMIN, ADMIN_TOKEN, Caller } from "@/test/support/web";
import { button, card, collectErrors, field, inspect, menuItem, signIn, test } from "./support/console";

const PASSWORD = "Planted-Login-7";

test("a student uses a cluster, nodes wait for an approval, and a budget that has ended stops both", async ({
  page,
  server,
  browser,
}) => {
  test.slow();
  const admin = new Caller(server, ADMIN_TOKEN);
  const request = await admin.lifeOf("ehpc-cluster-v2");
  const { runId } = await admin.api("POST", "/deployments", { ...request, name: "lab" });
  const { id } = (await admin.apply(await admin.rested(runId))).deployment;
  const path = `/deployments/${id}`;
  const member = await admin.invite("member");
  await admin.api("POST", `${path}/users`, { name: "student", password: PASSWORD, memberId: member.id });
  for (const name of ["Folding grant", "Teaching"])
    await admin.api("PUT", "/cost-centres", { name, memberIds: [member.id] });

  const student = await (await browser.newContext()).newPage();
  const errors = collectErrors(student);
  await student.goto(server.url);
  await signIn(student, { email: member.email, password: ADMIN.password });
  const dialog = student.getByRole("dialog");
  async function submit(name) {
    await student.goto(`${server.url}${path}?tab=jobs&dialog=submit`);
    await field(dialog, "Job name").fill(name);
    await field(dialog, "Script").fill("sleep 9999");
    await field(dialog, "Cost centre").selectOption("Teaching");
    await button(dialog, "Submit").click();
  }

  await test.step("with Use, a job goes to the chosen cost centre, and nodes are out of reach", async () => {
    await submit("fold");
    await expect(student.getByRole("row", { name: /fold/ })).toContainText("Teaching");
    await inspect(student, "gate-jobs");
    await student.goto(`${server.url}${path}?tab=nodes`);
    await expect(button(student, "Add nodes")).toBeDisabled();
  });

  await test.step("with Edit, the request for a node waits for an admin", async () => {
    await admin.api("PUT", `${path}/shares`, { userIds: [member.id], editorIds: [member.id] });
    await admin.api("PUT", "/policy", { everyRun: true });
    await student.goto(`${server.url}${path}?tab=nodes`);
    await button(student, "Add nodes").click();
    await button(dialog, "Add nodes").click();
    await expect(dialog).toContainText("This needs a second person’s approval");
    await inspect(student, "gate-needs-approval");
    await button(dialog, "Request approval").click();
    await expect(button(card(student, "Add a node to compute"), "Approve and start")).toBeDisabled();

    await page.goto(`${path}?tab=nodes`);
    await expect(card(page, "Add a node to compute")).toContainText("the rule for every run");
    await inspect(page, "gate-request");
    await button(page, "Approve and start").click();
    await expect(card(page, "Add a node to compute")).toBeHidden();
  });

  await test.step("a rejected run says so", async () => {
    const edit = await member.api("PATCH", path, { spec: { idleInterval: 15 } });
    await admin.rested(edit.runId);
    await page.goto(`/runs/${edit.runId}`);
    await button(page, "Reject").click();
    await expect(page.getByText("An approver rejected this plan.")).toBeVisible();
    await inspect(page, "gate-rejected");
  });

  await test.step("the budget holds the queue, names what still bills, and lets go when it is removed", async () => {
    const days = { firstDay: "2020-01-01", lastDay: "2020-12-31" };
    await admin.api("PUT", "/budgets", {
      currency: "CNY",
      sandbox: true,
      amount: 1000,
      blocks: true,
      ...days,
    });
    await submit("late");
    await expect(dialog).toContainText("The team’s budget, 1,000 CNY, ended on 2020-12-31.");
    await inspect(student, "gate-job-refused");

    await expect.poll(async () => (await admin.api("GET", path)).heldSizes).not.toBeNull();
    await page.goto(path);
    await expect(page.getByText("A budget holds its autoscaling down")).toBeVisible();
    await expect(page.getByText(/go back to Maximum nodes of compute: \d/)).toBeVisible();
    await inspect(page, "gate-held");
    await page.getByRole("link", { name: "See the budgets" }).click();
    await expect(page.getByRole("alert").first()).toContainText("2 manager and login nodes");
    await inspect(page, "gate-budget");
    await (await menuItem(page, /Actions for/, "Remove the budget")).click();
    await expect(page.getByRole("dialog")).toContainText("autoscaling that it holds down is released");
    await page.getByRole("button", { name: "Remove the budget" }).click();
    await expect.poll(async () => (await admin.api("GET", path)).heldSizes, { timeout: 90_000 }).toBeNull();
  });

  await test.step("a member whose cost centres are all closed is told so in the wizard", async () => {
    for (const { id, name } of (await admin.api("GET", "/cost-centres")).data)
      await admin.api("PUT", "/cost-centres", { id, name, closed: true });
    await student.goto(`${server.url}/new/ehpc-cluster-v2`);
    await expect(student.getByText("There is no open cost centre").first()).toBeVisible();
    await inspect(student, "gate-centres-closed");
  });
  expect(errors).toEqual([]);
});
