import { expect } from "@playwright/test";
import { ADMIN, ADMIN_TOKEN, Caller } from "@/test/support/web";
import { button, card, field, goToStep, inspect, openTab, pick, review, test } from "./support/console";

test.use({ timezoneId: "Asia/Shanghai" });

test("a preset can be undone, and Back from a plan keeps every answer", async ({ page }) => {
  await page.goto("/new/ehpc-cluster-v2");
  await field(page, "Name").fill("undecided");
  await field(page, "Expires after (days)").fill("3");
  await pick(page, "Key pair", "lab-key");
  await goToStep(page, "Queues");
  await field(page, "Maximum nodes").first().fill("7");
  await goToStep(page, "Basics");
  await page.getByRole("radio", { name: /GPU/ }).check();
  await expect(page.getByText("The preset has replaced values")).toBeVisible();
  await inspect(page, "preset-replaced");
  await button(page, "Undo").click();

  await review(page);
  await expect(page.getByText("destroyed 3 days after this plan is applied")).toBeVisible();
  await inspect(page, "plan-lifetime");
  await page.goBack();
  await expect(field(page, "Name")).toHaveValue("undecided");
  await expect(field(page, "Expires after (days)")).toHaveValue("3");
  await goToStep(page, "Queues");
  await expect(field(page, "Maximum nodes").first()).toHaveValue("7");
});

test("a link survives signing in, times name their zone, and ending protection warns first", async ({
  page,
  server,
}) => {
  const admin = new Caller(server, ADMIN_TOKEN);
  const { deployment } = await admin.apply(await admin.planCluster("guarded", { expiresInDays: 1 }));
  await admin.api("PUT", `/deployments/${deployment.id}/protection`, { protect: true });

  await page.context().clearCookies();
  await page.goto(`/deployments/${deployment.id}`);
  await field(page, "Email").fill(ADMIN.email);
  await field(page, "Password").fill(ADMIN.password);
  await button(page, "Sign in").click();
  await expect(page.getByRole("heading", { name: "guarded" })).toBeVisible();

  await page.reload();
  await openTab(page, "Settings");
  await expect(card(page, "Lifetime")).toContainText("GMT+8");
  await button(page, "Stop protecting").click();
  await expect(page.getByRole("dialog")).toContainText("destroyed in 24 hours");
  await inspect(page, "unprotect");
});

test("a discarded import can be resumed", async ({ page, server }) => {
  const admin = new Caller(server, ADMIN_TOKEN);
  const where = { accountId: (await admin.account()).id, region: "cn-shanghai" };
  const [pool] = await admin.api(
    "GET",
    `/accounts/${where.accountId}/catalog/ackNodePools?region=${where.region}`,
  );
  const request = { ...where, blueprintId: "ack-node-pool", name: "put-off", resourceId: pool.value };
  const run = await admin.rested((await admin.api("POST", "/imports", request)).runId);
  await admin.api("POST", `/runs/${run.id}/cancel`);

  await page.goto(`/deployments/${run.deployment.id}?tab=revisions`);
  await expect(page.getByText("Not applied", { exact: true })).toBeVisible();
  await inspect(page, "import-discarded");
  await button(page, "Resume the import").click();
  await expect(card(page, "Plan")).toContainText("1 to import");
});
