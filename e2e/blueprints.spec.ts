import { expect } from "@playwright/test";
import { unzipSync } from "fflate";
import {
  apply,
  button,
  card,
  destroy,
  downloaded,
  expectSettled,
  field,
  goToStep,
  inspect,
  menuItem,
  openDeployment,
  openTab,
  pick,
  pickType,
  review,
  scale,
  test,
  visitSteps,
} from "./support/console";

async function deploy(page, id, name, fillIn) {
  await page.goto(`/new/${id}`);
  await field(page, "Name").fill(name);
  await fillIn();
  await visitSteps(page, id);
  await review(page);
  await apply(page);
  await openDeployment(page);
  await expectSettled(page);
}

test("an E-HPC cluster is scaled, exported, saved as a template, carried in a file, and destroyed with nodes in its queue", async ({
  page,
}) => {
  await deploy(page, "ehpc-cluster-v2", "folding", async () => {
    await pick(page, "Key pair", "lab-key");
    await goToStep(page, "Queues");
    await expect(card(page, "Price")).toContainText("At full scaleCN¥4.652/h");
    await inspect(page, "queues");
    await field(page, "Minimum nodes").fill("2");
  });
  await expect(card(page, "How to connect")).toContainText("ssh -i lab-key.pem root@203.0.113.");
  const deploymentPage = page.url();
  const specFile = await downloaded(page, await menuItem(page, "More", "Download spec as YAML"));
  await (await menuItem(page, "More", "Export as a Pulumi project")).click();
  expect(Object.keys(unzipSync(await downloaded(page, button(page, "Download"))))).toEqual(
    expect.arrayContaining(["folding/index.ts", "folding/state.json"]),
  );
  await (await menuItem(page, "More", "Save as a team template")).click();
  await field(page, "Template name").fill("Lab standard");
  await button(page, "Save").click();
  await page.getByRole("link", { name: "See templates" }).click();
  await expect(card(page, "Team templates")).toBeVisible();
  await inspect(page, "gallery");
  await page.getByRole("link", { name: "Lab standard" }).click();
  await expect(page.getByRole("combobox", { name: "Key pair" })).toContainText("lab-key");

  await page.goto("/new/ehpc-cluster-v2?dialog=load");
  await field(page, "File").setInputFiles({
    name: "big.yaml",
    mimeType: "text/yaml",
    buffer: Buffer.alloc(1024 * 1024 + 1, "#"),
  });
  await expect(page.getByRole("dialog")).toContainText("YAML is read only up to 1 MB");
  await field(page, "File").setInputFiles({ name: "folding.yaml", mimeType: "text/yaml", buffer: specFile });
  await expect(field(page, "Name")).toHaveValue("folding");
  await expect(page.getByRole("combobox", { name: "Key pair" })).toContainText("lab-key");

  await page.goto(deploymentPage);
  await scale(page, "Maximum nodes of compute", "30");
  await expect(card(page, "Plan")).toContainText(/1 to update6 unchanged.*maxCount430/);
  await apply(page);
  await destroy(page, "folding");
});

test("an Elastigroup on Google Cloud", async ({ page }) => {
  await deploy(page, "elastigroup-gcp", "on-gcp", async () => {
    await expect(card(page, "Price")).toContainText("From the price sheet");
    await pick(page, "Region", "europe-west1");
    await expect(card(page, "What will be built")).toContainText("europe-west1-b");
  });
  await scale(page, "Target capacity", "7");
  await expect(card(page, "Plan")).toContainText("desiredCapacity27");
  await apply(page);
  await destroy(page, "on-gcp");
});

test("an Elastigroup on AWS", async ({ page }) => {
  await deploy(page, "elastigroup-aws", "on-aws", async () => {
    await goToStep(page, "Machines");
    await field(page, "AMI").fill("ami-0123456789abcdef0");
    await pick(page, "On-demand type", "c6i.xlarge");
    await goToStep(page, "Network");
    await field(page, "Subnets 1").fill("subnet-1");
    await field(page, "Security groups 1").fill("sg-1");
    await goToStep(page, "Scaling");
    await button(page, "Add to Scheduled tasks").click();
    await field(page, "Schedule (cron, UTC)").fill("0 8 * *");
    await expect(field(page, "Schedule (cron, UTC)")).toHaveAccessibleDescription(/^Enter five cron fields/);
    await field(page, "Schedule (cron, UTC)").fill("0  8 * * 1-5");
    await field(page, "Scale target capacity").fill("6");
    await inspect(page, "aws-scaling");
    await goToStep(page, "Operations");
    // The provider heals unless it is told not to.
    await expect(field(page, "Auto healing")).toBeChecked();
    await field(page, "Auto healing").uncheck();
    await inspect(page, "aws-operations");
  });
  await expect(card(page, "Outputs")).toContainText("sig-");
  await scale(page, "Target capacity", "3");
  await apply(page);
  await destroy(page, "on-aws");
});

test("an Elastigroup on Azure", async ({ page }) => {
  await deploy(page, "elastigroup-azure", "on-azure", async () => {
    await field(page, "Resource group").fill("lab");
    await field(page, "SSH public key").fill("ssh-ed25519 AAAAC3Nz");
    await goToStep(page, "Network");
    await field(page, "Virtual network").fill("lab-net");
    await field(page, "Its resource group").fill("lab");
  });
  await openTab(page, "Resources");
  await expect(card(page, "Layout")).toContainText("lab-net/default");
  await scale(page, "Target capacity", "3");
  await apply(page);
  await destroy(page, "on-azure");
});

test("Volcengine instances", async ({ page }) => {
  await deploy(page, "volcengine-ecs", "render", async () => {
    await pick(page, "Key pair", "lab-key");
    await goToStep(page, "Machines");
    await page.getByRole("radio", { name: /^Spot Pay/ }).check();
    await expect(card(page, "Price")).toContainText(/SandboxCN¥0\.\d+\/h.*· spot/);
    await inspect(page, "volcengine");
  });
  await expect(card(page, "How to connect")).toContainText("root@203.0.113.");
  const deploymentPage = page.url();
  await scale(page, "Instances", "2");
  await expect(card(page, "Plan")).toContainText("5 to create8 unchanged");

  await page.goto(`${deploymentPage}/edit`);
  await pick(page, "Key pair", "ci-key");
  await expect(page.getByText("This counts only at creation")).toBeVisible();
  await inspect(page, "refused-edit");
  await pick(page, "Key pair", "lab-key");
  await goToStep(page, "Machines");
  await pickType(page, "Instance type", "ecs.g3i.2xlarge");
  await review(page);
  await expect(page.getByText("Each machine is stopped, changed and started again.")).toBeVisible();
  await inspect(page, "restart-plan");
  await apply(page);
  await destroy(page, "render");
});
