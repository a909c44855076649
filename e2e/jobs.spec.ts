import { expect } from "@playwright/test";
import { newKeyPair } from "@/lib/ssh/keys";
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
  await expect(page.getByText("Use up to 64 letters")).toBeVisible();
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

test("an owner opens the route, gives members users, adds software, and works on files in the Sandbox", async ({
  page,
  server,
}) => {
  const admin = new Caller(server, ADMIN_TOKEN);
  await admin.invite("member", "li.wei@example.com");
  await page.goto("/new/ehpc-cluster-v2");
  await button(page, "Open port 22 to Slipway").click();
  await expect(card(page, "Files and terminal")).toContainText("will be open to Slipway, at 198.51.100.7/32");
  await goToStep(page, "Network");
  await expect(page.getByRole("textbox", { name: /Allow SSH from/ })).toHaveValue("198.51.100.7/32");

  const { id } = (await admin.apply(await admin.planCluster("lab", { blueprintId: "ehpc-cluster-v2" })))
    .deployment;
  await page.goto(`/deployments/${id}?tab=users`);
  await button(page, "Add for members").click();
  await expect(field(page, "User name for Test member")).toHaveValue("li.wei");
  await field(page, "User name for Admin").fill("root");
  await button(page, "Add 2 users").click();
  await expect(dialog(page)).toContainText("root");
  await inspect(page, "member-users");
  await field(page, "User name for Admin").fill("lead");
  await button(page, "Add 2 users").click();
  await expect(page.getByRole("row", { name: /li.wei/ })).toBeVisible();
  await button(page, "Give each a user").click();
  await expect(card(page, "New members")).toContainText("within a minute");

  await openTab(page, "Files");
  await expect(page.getByText("Port 22 of this cluster is closed")).toBeVisible();
  await inspect(page, "no-route");
  await button(page, "Open port 22 to Slipway").click();
  await apply(page);
  await page.goto(`/deployments/${id}?tab=files`);
  await button(page, "New file").click();
  await field(dialog(page), "Name").fill("<i>run.sh");
  await field(page, "Text").fill("echo first");
  await inspect(page, "new-file");
  await button(page, "Save").click();
  await expect(button(page, "<i>run.sh")).toBeVisible();
  const upload = (name, buffer) =>
    page.locator("input[type=file]").setInputFiles({ name, buffer, mimeType: "text/plain" });
  await upload("large.bin", Buffer.alloc(40e6));
  await upload("<i>run.sh", Buffer.from("echo second"));
  await expect(card(page, "Uploads")).toContainText(/0 of 2 uploaded.*holds 2 MB.*exists already/);
  await inspect(page, "uploads-failing");
  await button(page, "Replace it").click();
  await expect(card(page, "Uploads")).toContainText("Uploaded");
  await (await menuItem(page, "Actions for <i>run.sh", "Submit as a job")).click();
  await expect(card(page, "What it asks for")).toContainText("no upper bound");
  await button(page, "Submit").click();
  await expect(page.getByRole("row", { name: /run.sh/ })).toContainText("Exit code 0");
  await (await menuItem(page, "Actions for job 1", "Run again")).click();
  await expect(field(page, "Path on the cluster")).toHaveValue("/home/lead/<i>run.sh");
  await button(page, "Cancel").click();

  await openTab(page, "Files");
  await button(page, "<i>run.sh").click();
  await field(page, "Text").fill("echo unsaved");
  await page.goBack();
  await openTab(page, "Files");
  await button(page, "<i>run.sh").click();
  await expect(field(page, "Text")).toHaveValue("echo unsaved");
  await button(page, "Save").click();
  await expect(dialog(page)).toBeHidden();
  await field(page, "Select all on this page").check();
  await field(page, "Select slurm-1.out").uncheck();
  await inspect(page, "files-selected");
  await button(page, "Delete 1").click();
  await button(dialog(page), "Delete").click();
  await expect(button(page, "<i>run.sh")).toBeHidden();

  await openTab(page, "Terminal");
  await button(page, "Open a terminal").click();
  await expect(card(page, "Login node")).toContainText("[lead@login ~]$");
  await page.keyboard.type("cat slurm-1.out\n");
  await expect(card(page, "Login node")).toContainText("second");
  await button(page, "End").click();

  await openTab(page, "Settings");
  await button(page, "Add software").click();
  await field(page, "Package").selectOption("gromacs 2024.1");
  await button(page, "Install").click();
  await expect(card(page, "Software")).toContainText(/gromacs 2024.1.*Installed/);
  await inspect(page, "software");

  await page.goto("/profile?dialog=sshKey");
  await field(page, "Public key").fill(newKeyPair().publicKey + " laptop\r\n");
  await button(dialog(page), "Add").click();
  await expect(card(page, "SSH keys")).toContainText(/laptop.*SHA256:/);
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
  const poolId = await deploy("ageing-pool", "ack-node-pool", "steady", { clusterId, keyName: "lab-key" });

  async function upgrade() {
    await page.goto(`/deployments/${id}?tab=pools`);
    await button(page, /^Upgrade to 1.34/).click();
    await expect(dialog(page)).toContainText(/ageing-pool.*CN¥/);
    await inspect(page, "upgrade");
    await button(page, "Start the upgrade").click();
  }
  await setFault(page, "A node task fails");
  await upgrade();
  await expect(page.getByText(/DeprecatedAPIs/)).toBeVisible({ timeout: 60_000 });
  await inspect(page, "upgrade-failed");
  await upgrade();
  await expect(page.getByText("Roll ageing-pool")).toBeVisible();
  await inspect(page, "pools");
  await page.goto(`/deployments/${poolId}?tab=nodes`);
  await expect(card(page, "Nodes").getByText("1.34.1-aliyun.1")).toHaveCount(2, { timeout: 90_000 });
  await inspect(page, "pool-nodes");

  const url = page.url();
  await setFault(page, "No route to clusters");
  await page.goto(url);
  await expect(page.getByText("The cluster’s API server tells nothing.")).toBeVisible({ timeout: 40_000 });
  await inspect(page, "pool-unreachable");
});
