import { expect } from "@playwright/test";
import { ADMIN_TOKEN, Caller } from "@/test/support/web";
import {
  apply,
  button,
  card,
  collectErrors,
  downloaded,
  field,
  inspect,
  openDeployment,
  openTab,
  signedOutTest as test,
  signIn,
} from "./support/console";

test("a deployment is recovered after a crash, and then drifts, is scheduled, protected and rolled back", async ({
  page,
  server,
}) => {
  test.slow();
  const errors = collectErrors(page);
  const admin = new Caller(server, ADMIN_TOKEN);
  const run = await admin.planCluster("lab", { blueprintId: "ehpc-cluster-v2", expiresInDays: 2 });
  await admin.api("PUT", `/accounts/${run.deployment.account.id}/fault`, { fault: "slow" });
  await admin.api("POST", `/runs/${run.id}/confirm`);
  await expect.poll(async () => (await admin.account()).fault).toBeUndefined();
  await server.stop("SIGKILL");
  await server.start();
  await page.goto("/");
  await signIn(page);

  await test.step("the recovery says what it adopted", async () => {
    await page.goto(`/deployments/${run.deployment.id}?tab=runs`);
    await expect(page.getByRole("row", { name: /Deploy #1/ })).toContainText("Interrupted");
    await expect(button(page, "Recover")).toBeVisible();
    await inspect(page, "incomplete");
    await page.getByRole("link", { name: "Recovery #2" }).click();
    await expect(card(page, "Pending operations")).toContainText(/E-HPC cluster.*Found and adopted/);
    await inspect(page, "recovery");
    await page.goto(`/runs/${run.id}`);
    await button(page, "Retry").click();
    await expect(card(page, "Plan")).toContainText("1 to create6 unchanged");
    await apply(page);
    await openDeployment(page);
  });

  await test.step("the expiry is extended, and a schedule and protection are set", async () => {
    await button(page.getByRole("status"), "Extend by a week").click();
    await openTab(page, "Settings");
    await expect(button(page, "Extend by a week")).toHaveCount(1);
    await button(page, "Set the schedule").click();
    await field(page, "Time zone").fill("Asia/Shanghai");
    await field(page, "Minimum nodes of compute").fill("9");
    await button(page, "Save").click();
    await expect(page.getByText("Must be at most 4.")).toBeVisible();
    await inspect(page, "schedule");
    await field(page, "Minimum nodes of compute").fill("2");
    await button(page, "Save").click();
    await expect(card(page, "Lifetime")).toContainText("1 entry in Asia/Shanghai");
    await button(page, "Protect").click();
    await expect(button(page, "Destroy")).toBeDisabled();
    await inspect(page, "lifetime");
  });

  await test.step("drift is shown and accepted, and the first revision is rolled back to", async () => {
    await openTab(page, "Resources");
    await button(page, /behind Slipway’s back/).click();
    await expect(card(page, "Drift")).toContainText("clusterNamelablab-renamed");
    expect(
      JSON.parse(await downloaded(page, button(page, "Download").first())).deployment.resources,
    ).toHaveLength(9);
    await inspect(page, "drift");
    await button(page, "Accept the change").click();
    await expect(page.getByText("No changes.")).toBeVisible();
    await openDeployment(page);
    await openTab(page, "History");
    await button(page, "Roll back to this").click();
    await expect(card(page, "Plan")).toContainText("clusterNamelab-renamedlab");
  });
  expect(errors).toEqual([]);
});
