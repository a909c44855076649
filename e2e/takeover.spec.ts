import { expect } from "@playwright/test";
import { button, card, field, inspect, test } from "./support/console";

test("a team scans an account, imports a cluster with its pool, works on both at once and opens its Terraform", async ({
  page,
}) => {
  await page.goto("/deployments/discover");
  await field(page, "Account").selectOption({ label: "Sandbox" });
  await inspect(page, "discover-empty");
  await button(page, "Scan the account").click();
  await expect(page.getByText(/found in 6 regions/)).toBeVisible();
  for (const name of ["legacy-workers", "shared-k8s"])
    await field(page, `Select ${name} (eu-central-1)`).check();
  await inspect(page, "discover");
  await button(page, "Import 2").click();
  await button(page.getByRole("dialog"), "Import 2").click();
  const pool = page.getByRole("row", { name: /legacy-workers.*eu-central-1/ });
  await expect(pool.getByRole("cell").last()).toHaveText("legacy-workers", { timeout: 120_000 });
  await expect(pool.getByRole("link", { name: /^legacy-workers/ })).toBeVisible();

  await page.goto("/deployments");
  await button(page, "Filter and sort").click();
  await field(page, "Region").selectOption("eu-central-1");
  await field(page, "Sort by").selectOption("name");
  await page.reload();
  await expect(page.getByRole("row")).toHaveText([/Name/, /legacy-workers/, /shared-k8s/]);
  await field(page, "Select all").check();
  await inspect(page, "list-filters");
  await button(page, "Extend by a week").click();
  await expect(page.getByText("It has no expiry to extend.")).toHaveCount(2);
  await field(page, "Select all").check();
  await button(page, "Protect").click();
  await expect(page.getByText("Done for 2 of 2")).toBeVisible();

  await page.goto("/new");
  await button(page, "Start from a file").click();
  await field(page, "File").setInputFiles("test/fixtures/main.tf");
  await expect(page.getByRole("dialog")).toContainText("alicloud_vswitch.main.id");
  await inspect(page, "terraform");
  await button(page, "Open in its wizard").click();
  await expect(field(page, "Name")).toHaveValue("spot-workers");
  await page.getByRole("status").getByRole("button", { name: "Zones, by vSwitch" }).click();
  await expect(page.getByText("The file takes this from alicloud_vswitch.main.id.")).toBeVisible();
  await inspect(page, "questions");
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("Planted");
});

test("a Terraform folder's open values stay empty until they are answered", async ({ page }) => {
  const files = {
    "main.tf": `provider "alicloud" { region = var.place }
      resource "alicloud_cs_kubernetes_node_pool" "k8s" {
        scaling_config {
          min_size = var.low
          max_size = var.high
        }
        taints {
          key    = "gpu"
          effect = "NoSchedule"
        }
        dynamic "taints" {
          for_each = var.more
          content { key = taints.key }
        }
      }`,
    "terraform.tfvars": "high = 7",
  };
  await page.goto("/new");
  await button(page, "Start from a file").click();
  await field(page, "File").setInputFiles(
    Object.entries(files).map(([name, text]) => ({
      name,
      mimeType: "text/plain",
      buffer: Buffer.from(text),
    })),
  );
  await expect(page.getByRole("dialog")).toContainText("terraform show -json");
  await button(page, "Open in its wizard").click();
  await expect(field(page, "Name")).toHaveValue("k8s");
  await expect(page.getByText("The file takes this from var.place.")).toBeVisible();
  const question = page.getByRole("status").getByRole("button", { name: "Minimum nodes" });
  await question.click();
  await expect(field(page, "Minimum nodes")).toHaveValue("");
  await field(page, "Maximum nodes").fill("8");
  await expect(question).toBeVisible();
  await inspect(page, "open-values");
  await field(page, "Minimum nodes").fill("1");
  await expect(question).toBeHidden();
  await page.getByRole("status").getByRole("button", { name: "Taints" }).click();
  await expect(page.getByText("The file takes this from var.more.")).toBeVisible();
  await inspect(page, "open-rows");
});

test("a price that nobody knows is asked for in the wizard", async ({ page }) => {
  await page.goto("/new");
  await button(page, "Start from a file").click();
  await field(page, "Or paste it").fill(
    '{ "group": { "capacity": { "target": 2 }, "compute": { "instanceTypes": { "preemptible": ["c4-standard-8"] } } } }',
  );
  await button(page, "Load").click();
  await button(page, "Open in its wizard").click();
  await expect(card(page, "Price")).toContainText("No spot price for c4-standard-8");
  await button(page, "Give a price").click();
  await field(page.getByRole("dialog"), "Price").fill("0,25");
  await inspect(page, "give-price");
  await button(page, "Save").click();
  await expect(card(page, "Price")).toContainText("$0.500");
});
