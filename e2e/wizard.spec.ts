import { expect } from "@playwright/test";
import { button, card, field, goToStep, inspect, pick, review, test } from "./support/console";

test("the wizard checks values as they are typed, and prices each change", async ({ page }) => {
  await page.goto("/new/ehpc-cluster");
  await field(page, "Name").fill("my cluster");
  await expect(field(page, "Name")).toHaveAccessibleDescription(/^Use 2 to 40 letters/);
  await field(page, "Name").fill(" GPU-Lab ");
  await expect(field(page, "Zone")).toContainText("cn-hangzhou-i");
  await page.getByRole("radio", { name: /^GPU/ }).check();
  await expect(field(page, "Zone")).toContainText("cn-hangzhou-j");
  await pick(page, "Key pair", "lab-key");

  await goToStep(page, "Nodes");
  await field(page, "Compute instance type").click();
  await field(page, "Min. GPUs").fill("1");
  await field(page, "Name or GPU model").fill("v100");
  const row = page.getByRole("row", { name: /gn6v-c8g1\.2xlarge/ });
  await expect(row).toContainText("1 × NVIDIA V100In stockCN¥19.842/h");
  await inspect(page, "instances");
  await row.getByRole("button").click();
  await expect(card(page, "Price")).toContainText("2 × ecs.gn6v-c8g1.2xlarge");

  await field(page, "Compute nodes").fill("100");
  await expect(field(page, "Compute nodes")).toHaveAccessibleDescription(/^Must be at most 99/);
  await field(page, "Compute nodes").fill("20");
  await page.getByRole("radio", { name: /^Spot with a limit/ }).check();
  await field(page, "Spot limit per node and hour").fill("0,01");
  await expect(field(page, "Spot limit per node and hour")).toHaveAccessibleDescription(/^The spot price is/);
  await expect(card(page, "What will be built")).toContainText("Compute× 20Spot");
  await page.getByText(/^Advanced/).click();
  await inspect(page, "nodes");

  await goToStep(page, "Network");
  await field(page, "vSwitch range").fill("10.0.0.0/28");
  await expect(field(page, "vSwitch range")).toHaveAccessibleDescription(/12 free addresses, and 22 nodes/);
  await field(page, "VPC").selectOption("existing");
  await pick(page, "Existing VPC", "shared-lab");
  await field(page, "vSwitch range").fill("172.16.0.0/24");
  await expect(field(page, "vSwitch range")).toHaveAccessibleDescription(/^This range overlaps vsw-/);
  await field(page, "vSwitch range").fill("172。16。200。0／24");
  await button(page, "Add to Allow SSH from").click();
  await field(page, "Allow SSH from 1").fill("198.51.100.7");

  await goToStep(page, "Storage");
  await button(page, "Add to Additional volumes").click();
  await pick(page, "File system", "shared-datasets");
  await pick(page, "Mount target", /nas\.sandbox/);
  await field(page, "Mount at").fill("/data");
  await inspect(page, "storage");

  await button(page, "Review plan").click();
  await expect(field(page, "Spot limit per node and hour")).toBeFocused();
  await field(page, "Spot limit per node and hour").fill("19,5");
  await review(page);
  await card(page, "Plan").getByText("E-HPC cluster").click();
  for (const line of [
    "clusterNamegpu-lab",
    "computeSpotPriceLimit19.5",
    "172.16.200.0/24",
    "ssh-198.51.100.7/32",
    "localDirectory/data",
  ]) {
    await expect(card(page, "Plan")).toContainText(line);
  }
});

test("the wizard keeps what was typed while the server does not answer", async ({ page }) => {
  await page.goto("/new/ehpc-cluster");
  await pick(page, "Key pair", "lab-key");
  await expect(field(page, "Zone")).toContainText("cn-hangzhou");
  await page.route("**/*", (route) => route.abort());
  await field(page, "Name").fill("patient");
  await pick(page, "Key pair", "ci-key");
  await button(page, "Review plan").click();
  await expect(page.getByText("Slipway did not answer.")).toHaveCount(2);
  await inspect(page, "offline");
  await page.unrouteAll();
  await review(page);
});

test("an unknown deployment, run or blueprint is not found", async ({ page }) => {
  for (const path of [`/deployments/${crypto.randomUUID()}`, "/runs/nonsense", "/new/constructor"]) {
    expect((await page.goto(path)).status()).toBe(404);
    await expect(page.getByText("That does not exist")).toBeVisible();
  }
});
