import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import {
  apply,
  button,
  card,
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
  test,
  visitSteps,
} from "./support/console";

test("an ACK cluster gets a pool from a pasted request, and is destroyed only after it", async ({ page }) => {
  test.slow();
  await page.goto("/new/ack-cluster");
  await field(page, "Name").fill("platform");
  await page.getByRole("radio", { name: /^Dedicated/ }).check();
  await expect(page.getByText("ACK stopped creating dedicated clusters")).toBeVisible();
  await page.getByRole("radio", { name: /^Managed/ }).check();
  await goToStep(page, "Network");
  await expect(card(page, "Room in the address ranges")).toContainText("Nodes3,060Pod addresses24,564");
  await field(page, "Service range").fill("10.0.128.0/20");
  await expect(field(page, "Service range")).toHaveAccessibleDescription(/overlaps 10\.0\.0\.0\/16/);
  await inspect(page, "ack-network");
  await field(page, "Service range").fill("192.168.0.0/16");
  await visitSteps(page, "ack-cluster");
  await review(page);
  await apply(page);
  await openDeployment(page);
  const clusterPage = page.url();
  expect((await downloaded(page, button(page, "Download kubeconfig"))).toString()).toContain("kind: Config");
  await inspect(page, "ack-deployment");
  await expectSettled(page);
  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByText(/^Advanced/).click();
  await field(page, "Cluster name in the cloud").fill("platform-2");
  await review(page);
  await apply(page);
  await openDeployment(page);

  await page.getByRole("link", { name: "New ACK node pool" }).click();
  await expect(field(page, "Cluster")).toContainText("platform");
  await field(page, "Name").fill("workers");
  const request = JSON.parse(readFileSync("test/fixtures/create-node-pool.json", "utf8"));
  delete request.scaling_group.vswitch_ids;
  await (await menuItem(page, "Spec", "Load a spec")).click();
  await field(page, "Or paste it").fill(
    JSON.stringify(request, null, 2).replace('"system_disk_size": 120', '"system_disk_size": 5'),
  );
  await button(page, "Load").click();
  await expect(page.getByRole("dialog")).toContainText(
    /Line \d+ scaling_group\.system_disk_size: Must be at least 20/,
  );
  await inspect(page, "paste");
  await field(page, "Or paste it").fill(JSON.stringify(request));
  await button(page, "Load").click();
  await button(page, "Load the rest").click();
  await goToStep(page, "Nodes");
  await expect(field(page, "Maximum nodes")).toHaveValue("12");
  await expect(card(page, "Price")).toContainText("At full scale");
  await field(page, "Minimum nodes").fill("1");
  await inspect(page, "pool-nodes");
  await visitSteps(page, "ack-node-pool");
  await review(page);
  await apply(page);
  await openDeployment(page);
  await expectSettled(page);
  await page.getByRole("link", { name: "Edit" }).click();
  await goToStep(page, "Nodes");
  await pickType(page, "Instance types, in order of preference 1", "ecs.g7.4xlarge");
  await page.getByRole("combobox").filter({ hasText: "Spot with a limit" }).selectOption("SpotAsPriceGo");
  await review(page);
  await expect(page.getByText("Nodes that start later get the change.")).toBeVisible();
  await expect(card(page, "Price")).toContainText("Right after this run");
  await inspect(page, "new-nodes-plan");
  await apply(page);

  await page.goto(clusterPage);
  await openTab(page, "Settings");
  await button(page, "Destroy").click();
  await button(page, "Review the plan").click();
  await expect(page.getByRole("alert").filter({ hasText: "Other deployments stand on" })).toContainText(
    "workers",
  );
  await field(page, "Type platform to confirm").fill("platform");
  await expect(button(page, "Destroy")).toBeDisabled();
  await inspect(page, "dependents");
  await button(page, "Destroy workers first").click();
  await apply(page, "workers");
  await page.goBack();
  await apply(page, "platform");
});

test("a pool with values that no picker lists is imported, edited, cloned and forgotten", async ({
  page,
}) => {
  await page.goto("/new/ack-node-pool");
  await page.getByRole("link", { name: "Import existing" }).click();
  await pick(page, "What to import", "legacy-workers");
  await field(page, "Name").fill("legacy");
  await inspect(page, "import");
  await review(page);
  await expect(page.getByText("The cloud never reports these")).toContainText("Root password");
  await inspect(page, "import-plan");
  await apply(page);
  await openDeployment(page);
  const deploymentPage = page.url();

  await page.getByRole("link", { name: "Edit" }).click();
  await goToStep(page, "Nodes");
  await expect(field(page, "Instance types, in order of preference 1")).toHaveAccessibleDescription(
    /does not offer ecs\.sn2ne\.xlarge/,
  );
  await review(page);
  await expect(page.getByText("No changes.")).toBeVisible();

  await page.goto(deploymentPage);
  await (await menuItem(page, "More", "Clone")).click();
  await expect(page.getByText("A copy of legacy")).toBeVisible();
  await expect(field(page, "Key pair").and(page.getByRole("combobox"))).toContainText("retired-key");

  await page.goto(deploymentPage);
  await openTab(page, "Settings");
  await button(page, "Forget").click();
  await field(page, "Type legacy to confirm").fill("legacy");
  await button(page.getByRole("dialog"), "Forget").click();
  await expect(page.getByRole("heading", { name: "Deployments" })).toBeVisible();
  await expect(page.getByRole("link", { name: "legacy" })).toBeHidden();
});
