import { expect } from "@playwright/test";
import {
  apply,
  button,
  card,
  field,
  inspect,
  openDeployment,
  pick,
  review,
  setFault,
  test,
} from "./support/console";

async function startCluster(page, name, fault) {
  await setFault(page, fault);
  await page.goto("/new/ehpc-cluster");
  await field(page, "Name").fill(name);
  await pick(page, "Key pair", "lab-key");
  await review(page);
  await button(page, "Apply").click();
}

test("a failure is explained, and Retry makes only what is missing", async ({ page }) => {
  await startCluster(page, "unlucky", "Out of stock");
  const failure = page.getByRole("alert").filter({ hasText: "Applying failed" });
  await expect(failure).toContainText("The zone has run out of this instance type.");
  await expect(failure).toContainText(
    /E-HPC cluster.*OperationDenied\.NoStock.*Request ID[\dA-F-]{36}.*choose another type or zone/,
  );
  await expect(card(page, "Progress")).toContainText("5 of 6 done");
  await inspect(page, "failed");

  await button(page, "Retry").click();
  await expect(card(page, "Plan")).toContainText("1 to create5 unchanged");
  await apply(page);
});

test("a cluster that fails half made shows as broken, and Retry replaces it", async ({ page }) => {
  await startCluster(page, "half", "Fails half made");
  await expect(page.getByRole("alert").filter({ hasText: "Applying failed" })).toBeVisible();
  const runPage = page.url();
  await page.getByRole("link", { name: "half", exact: true }).click();
  await expect(page.getByText("failed after the cloud had made it")).toBeVisible();
  await inspect(page, "broken");

  await page.goto(runPage);
  await button(page, "Retry").click();
  await expect(card(page, "Plan")).toContainText("1 to replace5 unchanged");
  await inspect(page, "broken-plan");
  await apply(page, "half");
  await openDeployment(page);
  await expect(page.getByText("Ready", { exact: true })).toBeVisible();
});

test("a fresh account is told what it lacks, by its check and by the wizard", async ({ page }) => {
  await setFault(page, "A fresh account");
  await button(page, "Actions for Sandbox").click();
  await page.getByRole("menuitem", { name: "Check readiness" }).click();
  await expect(page.getByRole("dialog")).toContainText("9 checks need your attention.");
  await expect(page.getByRole("dialog")).toContainText("ACK’s role for node pools");
  await inspect(page, "readiness");
  await page.goto("/new/ehpc-cluster-v2");
  await expect(page.getByText("authorise AliyunServiceRoleForEHPC")).toBeVisible();
  await expect(page.getByText("AliyunCSManagedAutoScalerRole")).toBeHidden();
  await inspect(page, "unready-wizard");

  await setFault(page, "None");
  await page.goto("/new/ehpc-cluster-v2");
  await expect(card(page, "Price")).toContainText("At full scale");
  await expect(page.getByText("authorise AliyunServiceRoleForEHPC")).toBeHidden();
});

test("Cancel waits for the step in flight, and the run can be taken up again", async ({ page }) => {
  await startCluster(page, "hesitant", "Slow launch");
  await expect(card(page, "Progress")).toContainText(/E-HPC cluster.*Creating/);
  await button(page, "Cancel run").click();
  await expect(page.getByText("Cancelling", { exact: true })).toBeVisible();
  await expect(page.getByText("Cancelled. What was made or not yet deleted exists")).toBeVisible();
  await inspect(page, "cancelled");

  await button(page, "Retry").click();
  await expect(card(page, "Confirm")).toBeVisible();
  await expect(card(page, "Plan")).toContainText("6 unchanged");
  await apply(page);
});
