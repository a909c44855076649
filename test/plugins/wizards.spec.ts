import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { button, card, collectErrors, field, inspect, pick, review, signIn } from "@/e2e/support/console";
import { PACKAGE_ROOT } from "@/lib/platform/paths";
import { Server } from "../support/server";
import { ADMIN_TOKEN, Caller, UNATTENDED } from "../support/web";
import { pluginFolder } from "./plugin-folder";
import { startStandIn } from "./stand-in/server";

const WIZARDS = [
  {
    id: "ehpc-cluster-v2",
    cloud: "alibaba",
    type: "alicloud:ehpc:ClusterV2",
    fillIn: (page) => pick(page, "Key pair", "lab-key"),
  },
  {
    id: "ack-node-pool",
    cloud: "alibaba",
    type: "alicloud:cs:NodePool",
    async fillIn(page) {
      await pick(page, "Cluster", "shared-k8s");
      await pick(page, "Key pair", "lab-key");
    },
  },
  { id: "elastigroup-gcp", cloud: "spot", type: "spotinst:gcp:Elastigroup", fillIn: () => {} },
];

const folder = mkdtempSync(join(tmpdir(), "slipway-stand-in-"));
let standIn;
let server;

test.beforeAll(async () => {
  standIn = await startStandIn(folder);
  // The server knows the stand-in only as its proxy, and starts as `npm start` starts it.
  server = new Server({ ...UNATTENDED, ...standIn.env, SLIPWAY_PLUGIN_SOURCE: pluginFolder() }).as();
  server.cli = join(PACKAGE_ROOT, "scripts/start.js");
  expect(await server.start(), server.output).toBeUndefined();
});

test.afterAll(async () => {
  await server.remove();
  standIn.close();
  rmSync(folder, { recursive: true });
  expect([...standIn.unanswered], "calls that the stand-in could not answer").toEqual([]);
});

for (const { id, cloud, type, fillIn } of WIZARDS) {
  test(`the ${id} wizard deploys through the real plugin, with a live log`, async ({ page }) => {
    const { account, credentials } = standIn.openAccount(cloud);
    const admin = new Caller(server, ADMIN_TOKEN);
    const name = `For ${id}`;
    await admin.api("POST", "/accounts", { name, cloud, credentials });
    const before = new Set(account.objects.keys());

    const errors = collectErrors(page);
    await page.goto(server.url);
    await signIn(page);
    await page.goto(`${server.url}/new/${id}`);
    await field(page, "Cloud account").selectOption({ label: name });
    await field(page, "Name").fill(id);
    await fillIn(page);
    await review(page);
    await inspect(page, `${id}-plan`);
    expect(account.writes).toEqual([]);

    // The cloud holds its first reply back until the log has shown what was begun.
    let answer;
    const held = new Promise((resolve) => (answer = resolve));
    account.afterWrite = () => held;
    await button(card(page, "Confirm"), "Apply").click();
    await expect(page.getByRole("log")).toContainText(/creating/);
    answer();
    await expect(page.getByText("The plan was applied.")).toBeVisible();
    await expect(page.getByRole("log")).toContainText(new RegExp(`${type} \\S+ created`));
    await inspect(page, `${id}-applied`);

    const [{ id: deploymentId }] = (await admin.api("GET", "/deployments")).data.filter(
      (one) => one.name === id,
    );
    const { resources } = await admin.api("GET", `/deployments/${deploymentId}`);
    expect(resources.map((one) => one.id).sort()).toEqual(
      [...account.objects.keys()].filter((one) => !before.has(one)).sort(),
    );
    expect(errors).toEqual([]);
  });
}
