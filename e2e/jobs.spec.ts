import { expect } from "@playwright/test";
import { ADMIN_TOKEN, Caller } from "@/test/support/web";
import {
  apply,
  button,
  card,
  field,
  goToStep,
  inspect,
  menuItem,
  openDeployment,
  openTab,
  pick,
  review,
  setFault,
  test,
} from "./support/console";

const dialog = (page) => page.getByRole("dialog");

test("an admin adds a user, submits a job, reads its output and cost, and is stopped from destroying the cluster", async ({
  page,
}) => {
  await page.goto("/new/ehpc-cluster-v2");
  await field(page, "Name").fill("folding");
  await pick(page, "Key pair", "lab-key");
  await goToStep(page, "Queues");
  await field(page, "Minimum nodes").fill("0");
  await review(page);
  await apply(page);
  await openDeployment(page);

  await openTab(page, "Users");
  await button(page, "Add a user").click();
  await field(page, "User name").fill("lead");
  await field(page, "Password").fill("Long-enough-1");
  await button(page, "Save").click();
  await expect(page.getByRole("row", { name: /lead/ })).toBeVisible();
  await inspect(page, "cluster-users");

  await openTab(page, "Jobs");
  await expect(page.getByText("No job has been submitted yet.")).toBeVisible();
  await button(page, "Submit a job").click();
  await field(page, "Job name").fill("1st fold");
  await field(page, "Cores per node").fill("4");
  await field(page, "Script").fill("echo '<img src=x> step 1'\nsleep 3600");
  await button(page, "Submit").click();
  await expect(page.getByText("Use up to 30 letters")).toBeVisible();
  await inspect(page, "submit-job");
  await field(page, "Job name").fill("fold-protein");
  await button(page, "Submit").click();
  await expect(dialog(page)).toBeHidden();

  await openTab(page, "Nodes");
  await expect(card(page, "Nodes")).toContainText("Starting");
  await expect(card(page, "Nodes")).toContainText(/Busy.*fold-protein/, { timeout: 40_000 });
  await inspect(page, "queue-nodes");
  await (await menuItem(page, /^Actions for compute/, "Remove")).click();
  await expect(dialog(page)).toContainText("This would end a job.1 fold-protein · lead");
  await button(page, "Cancel").click();

  await openTab(page, "Jobs");
  await expect(page.getByRole("row", { name: /fold-protein/ })).toContainText(/Running.*CN¥0\.00\d*[1-9]/, {
    timeout: 40_000,
  });
  await inspect(page, "jobs");
  await (await menuItem(page, "Actions for job 1", "Show the output")).click();
  await expect(dialog(page)).toContainText("<img src=x> step 1");
  await inspect(page, "job-output");
  await button(page, "Close").click();

  await openTab(page, "Overview");
  await expect(page.getByText(/^ssh lead@/)).toBeVisible();
  await openTab(page, "Settings");
  await button(page, "Destroy").click();
  await button(page, "Review the plan").click();
  await field(page, "Type folding to confirm").fill("folding");
  await expect(page.getByText("This would end a job.", { exact: true })).toBeVisible();
  await expect(button(card(page, "Confirm"), "Destroy")).toBeDisabled();
  await inspect(page, "destroy-with-jobs");
  await field(page, "End the job").check();
  await apply(page);
});

test("a cluster leads through its upgrade, and says when its API server is out of reach", async ({
  page,
  server,
}) => {
  const admin = new Caller(server, ADMIN_TOKEN);
  const deploy = async (name, blueprintId, preset, spec) =>
    (await admin.apply(await admin.planCluster(name, { blueprintId, preset, spec }))).deployment.id;
  const id = await deploy("ageing", "ack-cluster", "trial", { version: "1.33.3-aliyun.1" });
  const { clusterId } = (await admin.api("GET", `/deployments/${id}`)).outputs;
  await deploy("ageing-pool", "ack-node-pool", "steady", { clusterId, keyName: "lab-key" });

  await page.goto(`/deployments/${id}?tab=pools`);
  await expect(card(page, "Node pools")).toContainText("1.33.3");
  await button(page, /Plan the upgrade to 1.34/).click();
  await apply(page);
  await page.goto(`/deployments/${id}?tab=pools`);
  await expect(page.getByText("One pool is behind.")).toBeVisible();
  await inspect(page, "pools");
  await page.getByRole("link", { name: "Roll", exact: true }).click();
  await expect(dialog(page)).toContainText("2 nodes are out of date");
  await inspect(page, "roll");
  await button(page, "Start the roll").click();
  await expect(card(page, "Nodes").getByText("1.34.1-aliyun.1")).toHaveCount(2, { timeout: 60_000 });
  await inspect(page, "pool-nodes");

  const url = page.url();
  await setFault(page, "No route to API servers");
  await page.goto(url);
  await expect(page.getByText("The cluster’s API server tells nothing.")).toBeVisible({ timeout: 40_000 });
  await inspect(page, "pool-unreachable");
});
