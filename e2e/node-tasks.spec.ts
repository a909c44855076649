import { expect } from "@playwright/test";
import { ADMIN_TOKEN, Caller } from "@/test/support/web";
import { button, card, field, inspect, test } from "./support/console";

const dialog = (page) => page.getByRole("dialog");

/** Opens the new deployment's Nodes tab, and returns what sets its account's next fault. */
async function deploy({ page, server }, name, blueprintId, preset, spec) {
  const admin = new Caller(server, ADMIN_TOKEN);
  const { deployment } = await admin.apply(await admin.planCluster(name, { blueprintId, preset, spec }));
  await page.goto(`/deployments/${deployment.id}?tab=nodes`);
  return (fault) => admin.api("PUT", `/accounts/${deployment.account.id}/fault`, { fault });
}

async function openAction(page, name) {
  await page
    .getByRole("button", { name: /^Actions for/ })
    .first()
    .click();
  await page.getByRole("menuitem", { name }).click();
}

test("a removal asks before it loses pods, says why it failed, and can be left when it never ends", async ({
  page,
  server,
}) => {
  const admin = new Caller(server, ADMIN_TOKEN);
  const clusters = `/accounts/${(await admin.account()).id}/catalog/ackClusters?region=cn-hangzhou`;
  const [{ value: clusterId }] = await admin.api("GET", clusters);
  const setFault = await deploy({ page, server }, "scratch-pool", "ack-node-pool", "steady", {
    clusterId,
    keyName: "lab-key",
  });

  await button(page, "Roll").click();
  await expect(dialog(page)).toContainText("default/debug-");
  await inspect(page, "roll-at-risk");
  await button(page, "Cancel").click();

  await setFault("taskFails");
  await openAction(page, "Remove");
  await button(dialog(page), "Remove").click();
  await expect(dialog(page).getByRole("alert")).toContainText(
    "No controller would start these pods again: default/debug-",
  );
  await inspect(page, "remove-at-risk");
  await field(page, "Lose pods that have no controller").check();
  await field(page, "Lose pods’ emptyDir data").check();
  await button(dialog(page), "Remove").click();
  await expect(page.getByText("Removing a node failed.")).toBeVisible();
  await inspect(page, "task-failed");
  await button(page, "Dismiss").click();
  await expect(page.getByText("Removing a node failed.")).toBeHidden();

  await setFault("taskHangs");
  await openAction(page, "Remove");
  await button(dialog(page), "Remove").click();
  await expect(card(page, "Removing a node")).toContainText("Waiting for the cloud’s task T-");
  await button(page, "Stop").click();
  await expect(button(page, "Stop waiting")).toBeVisible();
  await inspect(page, "task-stopping");
  await button(page, "Stop waiting").click();
  await expect(card(page, "Removing a node")).toBeHidden();
});

test("a large group's roll shows its approver the extra cost that its dialog showed", async ({
  page,
  server,
}) => {
  const admin = new Caller(server, ADMIN_TOKEN);
  const life = await admin.lifeOf("elastigroup-aws");
  const spec = { ...life.spec, desiredCapacity: 150, maxSize: 150 };
  const { deployment } = await admin.apply(await admin.planCluster("large", { ...life, spec }));
  await page.goto(`/deployments/${deployment.id}?tab=nodes`);
  await admin.api("PUT", "/policy", { everyRun: true });
  await button(page, "Roll").click();
  const shown = await dialog(page)
    .getByText(/^2 extra nodes in large: up to/)
    .textContent();
  await inspect(page, "group-roll");
  await button(page, "Start the roll").click();
  await button(dialog(page), "Request approval").click();
  await expect(card(page, "Replace 150 nodes")).toContainText(
    `Extra cost while it lasts+${/\$[\d.]+/.exec(shown)[0]}`,
  );
  await inspect(page, "group-roll-request");
});

test("E-HPC is offered only in its regions, and asks before it buys a subscription", async ({
  page,
  server,
}) => {
  await page.goto("/new/ehpc-cluster");
  await page.getByRole("combobox", { name: "Region", exact: true }).click();
  await expect(dialog(page).getByRole("option", { name: "Singapore" })).toBeVisible();
  await expect(dialog(page).getByRole("option", { name: "Virginia" })).toBeHidden();

  const setFault = await deploy({ page, server }, "prepaid", "ehpc-cluster", "small", {
    keyPairName: "lab-key",
    ecsChargeType: "PrePaid",
    periodUnit: "Month",
    period: 3,
  });
  await setFault("taskHangs");
  await button(page, "Add nodes").click();
  await button(dialog(page), "Add nodes").click();
  await expect(dialog(page)).toContainText("a subscription for 3 months");
  await inspect(page, "add-subscription");
  await field(page, "Buy the subscriptions").check();
  await button(dialog(page), "Add nodes").click();
  await expect(card(page, "Changing the number of nodes")).toContainText("Without progress, it is given up");
  await inspect(page, "task-resize");
});
