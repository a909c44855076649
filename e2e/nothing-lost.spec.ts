import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { ADMIN_TOKEN, Caller } from "@/test/support/web";
import {
  apply,
  button,
  card,
  field,
  goToStep,
  inspect,
  openDeployment,
  openTab,
  review,
  scale,
  setFault,
  test,
} from "./support/console";

const queue = (queueName, maxCount = 4) => ({
  ...{ queueName, minCount: 1, maxCount, enableScaleOut: true, enableScaleIn: true },
  computeNodes: [{ instanceType: "ecs.c7.xlarge", systemDisk: { category: "cloud_essd", size: 40 } }],
});

async function deploy(admin, blueprintId, spec, more) {
  const life = await admin.lifeOf(blueprintId);
  const started = await admin.api("POST", "/deployments", {
    ...life,
    name: "lab",
    spec: { ...life.spec, ...spec },
    ...more,
  });
  return (await admin.apply(await admin.rested(started.runId))).deployment.id;
}

test("an edit's draft is encrypted and outlives a colleague's change, and a failed removal leaves its queue working", async ({
  page,
  server,
}) => {
  const admin = new Caller(server, ADMIN_TOKEN);
  const id = await deploy(admin, "ehpc-cluster-v2", { queues: [queue("one"), queue("two")] });
  const edit = async (queues) =>
    admin.rested((await admin.api("PATCH", `/deployments/${id}`, { spec: { queues } })).runId);
  const maxima = field(page, "Maximum nodes");

  await page.goto(`/deployments/${id}/edit`);
  await goToStep(page, "Queues");
  await maxima.first().fill("7");
  await expect(page.getByText("Draft saved")).toBeVisible();
  expect(await page.evaluate(() => Object.values(localStorage).join())).not.toMatch(/queueName|ecs\.c7/);

  await admin.apply(await edit([queue("one", 5), queue("two", 6)]));
  await page.reload();
  await expect(page.getByText("with what has been applied since")).toBeVisible();
  await expect(maxima.nth(0)).toHaveValue("7");
  await expect(maxima.nth(1)).toHaveValue("6");
  await expect(page.getByText("Someone else changed this meanwhile")).toHaveCount(1);
  await inspect(page, "draft-merged");
  await review(page);
  await apply(page);

  const removal = await edit([queue("one", 7), queue("three")]);
  await setFault(page, "Permission denied");
  await page.goto(`/runs/${removal.id}`);
  await expect(card(page, "Plan")).toContainText("its nodes are released");
  await inspect(page, "plan-empties-queue");
  await field(page, "Type lab to confirm").fill("lab");
  await button(card(page, "Confirm"), "Apply").click();
  await expect(card(page, "Progress")).toContainText("Not emptied", { timeout: 90_000 });
  await inspect(page, "run-not-emptied");
  await page.goto(`/deployments/${id}?tab=revisions`);
  await expect(card(page, "Revision 4")).toContainText("Not applied");
  await expect(card(page, "Revision 3")).toContainText("Applied");
  await inspect(page, "revision-states");
});

test("after a snapshot is restored, the page offers what can be done", async ({ page, server }) => {
  const admin = new Caller(server, ADMIN_TOKEN);
  const id = await deploy(admin, "elastigroup-gcp", { maxSize: 3 });
  const { runId } = await admin.api("PATCH", `/deployments/${id}`, { spec: { maxSize: 4 } });
  await admin.apply(await admin.rested(runId));
  await page.goto(`/deployments/${id}`);
  await openTab(page, "Resources");
  await button(page, "Restore").first().click();
  await page.getByRole("dialog").getByRole("textbox").fill("lab");
  await button(page.getByRole("dialog"), /^Restore/).click();
  await page.getByRole("link", { name: "Open the deployment" }).click({ timeout: 90_000 });
  await inspect(page, "snapshot-restored");
  await button(page, "Plan the spec").click();
  await expect(card(page, "Plan")).toBeVisible();
});

test("drafts that an earlier release stored in plain text open, and are encrypted", async ({ page }) => {
  await page.goto("/new/shared-storage");
  await field(page, "Name").fill("any");
  await page.evaluate(() => {
    const name = Object.keys(localStorage).find((key) => key.startsWith("slipway-draft"));
    const draft = JSON.stringify({ name: "planted", accountId: "", region: "", spec: {} });
    localStorage.setItem(name, draft);
    localStorage.setItem(name.replace("shared-storage", "ack-cluster"), draft);
  });
  await page.reload();
  await expect(field(page, "Name")).toHaveValue("planted");
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("planted");
});

test("an account's cost centres are shown and kept, and a filter's field shows what the page uses", async ({
  page,
  server,
}) => {
  const admin = new Caller(server, ADMIN_TOKEN);
  const ids = {};
  for (const name of ["Ended", "Open"]) ids[name] = (await admin.api("PUT", "/cost-centres", { name })).id;
  const shares = Object.values(ids).map((costCentreId) => ({ costCentreId, percent: 40 }));
  for (const subject of [{ accountId: (await admin.account()).id }, { resourceId: "d-left-over" }])
    await admin.api("PUT", "/allocations", { ...subject, shares, since: "2026-06-01" });
  await admin.api("PUT", "/cost-centres", { id: ids.Ended, name: "Ended", closed: true });

  await page.goto("/costs/centres");
  const row = page.getByRole("row", { name: /^Sandbox Ended/ });
  await expect(page.getByRole("row", { name: /d-left-over/ })).toContainText("Ended 40%, Open 40%");
  await inspect(page, "assignments");
  await button(row, "Assign").click();
  await field(page, "From").fill("2026-05-01");
  await expect(page.getByRole("dialog")).toContainText("ends on 2026-05-31");
  await inspect(page, "assignment-backdated");
  await field(page, "From").fill("2026-07-01");
  await field(page, "Open (%)").fill("60");
  await button(page, "Save").click();
  await expect(page.getByRole("row", { name: /^Sandbox Open/ })).toContainText("Open 60%, Ended 40%");

  await page.goto("/costs");
  const usual = await field(page, "From").inputValue();
  await field(page, "From").fill("2026-11-03");
  await expect(page).toHaveURL(/from=2026-11-03/);
  await page.getByRole("link", { name: "Spend", exact: true }).click();
  await expect(field(page, "From")).toHaveValue(usual);

  await page.goto("/spot/advisor");
  await field(page, "Nodes").pressSequentially("25");
  await expect(page).toHaveURL(/nodes=25/);
  await page.getByRole("link", { name: "Advisor", exact: true }).click();
  await expect(field(page, "Nodes")).toHaveValue("");

  await page.goto("/profile?dialog=password");
  await expect(field(page, "Also revoke my API tokens")).toBeChecked();
  await inspect(page, "password-tokens");
});

test("after a restore, a deployment says that its expiry and its budget are held", async ({
  page,
  server,
}) => {
  const admin = new Caller(server, ADMIN_TOKEN);
  const id = await deploy(admin, "ehpc-cluster-v2", {}, { expiresInDays: 1 });
  const ended = { firstDay: "2026-01-01", lastDay: "2026-01-31" };
  await admin.api("PUT", "/budgets", {
    deploymentId: id,
    currency: "CNY",
    amount: 100,
    blocks: true,
    ...ended,
  });
  const file = join(server.folder, "mine.backup");
  await server.command("backup", file);
  await page.goto("/profile");
  await server.stop();
  rmSync(join(server.folder, "database"), { recursive: true });
  await server.command("restore", file);
  await server.start();

  await page.goto(`/deployments/${id}`);
  await expect(page.getByText("Its timers are held")).toBeVisible();
  await expect(page.getByText("The backup has a blocking budget as used up or ended.")).toBeVisible();
  await inspect(page, "timers-held");
  await button(page, "Let them act").click();
  await button(page.getByRole("dialog"), "Let them act").click();
  await expect(page.getByText("Its timers are held")).toBeHidden();
});

test("subscription nodes are named by the destroy that leaves them, and stay on the page", async ({
  page,
  server,
}) => {
  const admin = new Caller(server, ADMIN_TOKEN);
  const id = await deploy(admin, "ack-node-pool", {
    instanceChargeType: "PrePaid",
    period: 1,
    desiredSize: 2,
  });
  await admin.api("POST", "/collections");
  await expect.poll(async () => (await admin.api("GET", `/deployments/${id}/fleet`))?.running).toBe(2);
  await page.goto(`/deployments/${id}`);
  await openTab(page, "Settings");
  await button(page, "Destroy").click();
  await button(page, "Review the plan").click();
  await expect(page.getByText("deleting does not release them")).toBeVisible();
  await inspect(page, "plan-subscriptions");
  await apply(page, "lab");
  await admin.api("POST", "/collections");
  await expect.poll(async () => (await admin.api("GET", `/deployments/${id}`)).stillBilled).toBe(true);
  await openDeployment(page);
  await page.reload();
  await expect(page.getByText("2 machines on subscription have left it")).toBeVisible();
  await inspect(page, "left-behind");
  await page.goto("/deployments?sort=cost");
  await inspect(page, "list-by-price");
});

test("plans mark a stopped instance and an unknown price, and a report names a wrong month", async ({
  page,
  server,
}) => {
  const admin = new Caller(server, ADMIN_TOKEN);
  const id = await deploy(admin, "volcengine-ecs", { instanceCount: 2 });
  await admin.api("POST", "/collections");
  const nodes = async () => (await admin.api("GET", `/deployments/${id}/nodes`)).data;
  await expect.poll(nodes).toHaveLength(2);
  const [node] = await nodes();
  await admin.api("POST", `/deployments/${id}/nodes/${node.id}/power`, { action: "stop" });
  await expect
    .poll(async () => (await admin.api("GET", `/deployments/${id}`)).price.lines[0].stopped, {
      timeout: 60_000,
    })
    .toBe(1);
  await page.goto(`/deployments/${id}`);
  await scale(page, "Instances", "3");
  await expect(card(page, "Price")).toContainText("1 more is stopped, and not billed");
  await inspect(page, "plan-with-stopped");

  await admin.api("PUT", "/budgets", { currency: "USD", sandbox: true, amount: 100_000 });
  const life = await admin.lifeOf("elastigroup-gcp");
  const spec = { ...life.spec, instanceTypesPreemptibles: ["rare-1"] };
  const { runId } = await admin.api("POST", "/deployments", { ...life, name: "unpriced", spec });
  await page.goto(`/runs/${runId}`);
  await expect(page.getByText("Left, at most")).toBeVisible();
  await inspect(page, "budget-with-unknown-price");

  await page.goto("/costs/showback?month=1899-11");
  await expect(page.getByRole("alert").filter({ hasText: "Some values need fixing." })).toContainText(
    "Month",
  );
  await inspect(page, "showback-wrong-month");
});
