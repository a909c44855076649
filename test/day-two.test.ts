import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { subDays, subHours } from "date-fns";
import { eq } from "drizzle-orm";
import { pick } from "es-toolkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { prune } from "@/lib/entry/worker/prune";
import { fleetSamples } from "@/lib/monitoring/tables";
import { planRollBack } from "@/lib/provisioning/deployments/roll-back";
import { getDrift, settleDrift } from "@/lib/provisioning/drift/drift";
import { queueDueDriftChecks } from "@/lib/provisioning/drift/queue";
import { downloadSnapshot, listSnapshots, restoreSnapshot } from "@/lib/provisioning/snapshots/snapshots";
import { runs } from "@/lib/provisioning/tables";
import { filesHolding } from "./support/planted";
import { actionsOf, stepOf, useSlipway } from "./support/slipway";

const slipway = useSlipway();
const login = { keyPairName: "lab-key" };
const stateFileOf = (id) => join(slipway.folder, "state/.pulumi/stacks/slipway", `${id}.json`);
const poll = (read) => expect.poll(read, { timeout: 120_000, interval: 100 });

async function reshape(team, cloud, id, changes) {
  const tenant = await team.tenant(cloud);
  const resource = tenant.resources.find((one) => one.id === id);
  tenant.put({ ...resource, properties: { ...resource.properties, ...changes } });
  return () => tenant.resources.find((one) => one.id === id).properties;
}

async function driftOf(team, id) {
  return Object.fromEntries(
    (await team.drift(id)).map(({ name, missing, changes }) => [
      name,
      missing ? "missing" : changes.map(({ path, before, after }) => [path, after, before]),
    ]),
  );
}

describe("drift", () => {
  test("it is found without touching the state, and the spec is restored", async () => {
    const team = await slipway.newTeam();
    const { id, resources } = await team.deploy("ehpc-cluster-v2", "lab", {
      loginMethod: "password",
      password: "Planted-Secret-2",
      sshSources: "198.51.100.7",
    });
    const idOf = (prefix) => resources.find(({ name }) => name.startsWith(prefix)).id;
    const queue = await reshape(team, "alibaba", idOf("queue"), { maxCount: 99 });
    (await team.tenant()).remove(idOf("ssh"));
    const state = readFileSync(stateFileOf(id), "utf8");
    expect(await driftOf(team, id)).toEqual({
      "queue-compute": [["maxCount", 4, 99]],
      "ssh-198.51.100.7/32": "missing",
    });
    expect(readFileSync(stateFileOf(id), "utf8")).toBe(state);
    expect(await team.notices()).toEqual(["drifted"]);

    const accepting = await team.settled(await settleDrift(team.ctx, { deploymentId: id, way: "accept" }));
    expect(actionsOf(accepting)).toEqual({ "ssh-198.51.100.7/32": "create" });
    const restoring = await team.settled(await settleDrift(team.ctx, { deploymentId: id, way: "restore" }));
    expect(stepOf(restoring, "queue-compute").changes).toMatchObject([
      { path: "maxCount", before: 99, after: 4 },
    ]);
    expect((await team.succeed(restoring)).drifted).toBe(false);
    expect(queue().maxCount).toBe(4);
    expect(await driftOf(team, id)).toEqual({});
    expect(filesHolding(slipway.folder, "Planted-Secret-2")).toEqual([]);
  });

  test("what an autoscaler owns is left out and left alone, a change is accepted, and a revision is rolled back to", async () => {
    const team = await slipway.newTeam();
    const scheduledTasks = [{ taskType: "setCapacity", cronExpression: "0 8 * * *", targetCapacity: 5 }];
    const {
      id,
      resources: [group],
    } = await team.deploy("elastigroup-gcp", "lab", { description: "Ours", scheduledTasks });
    const actual = await reshape(team, "spot", group.id, { desiredCapacity: 7, description: "Theirs" });
    await team.setRow(id, { updatedAt: subHours(new Date(), 25) });
    await queueDueDriftChecks(team.ctx);
    await poll(async () => (await getDrift(team.ctx, id)).resources).toMatchObject([
      { changes: [{ path: "description" }] },
    ]);

    expect(
      actionsOf(await team.settled(await settleDrift(team.ctx, { deploymentId: id, way: "accept" }))),
    ).toEqual({});
    expect(await team.deployment(id)).toMatchObject({
      appliedRevision: 2,
      drifted: false,
      spec: { description: "Theirs", desiredCapacity: 2 },
    });
    expect(
      await team.succeed(await team.settled(await planRollBack(team.ctx, { deploymentId: id, revision: 1 }))),
    ).toMatchObject({ appliedRevision: 1 });
    expect(actual()).toMatchObject({ description: "Ours", desiredCapacity: 7 });
  });
});

test("a lost state stops every run, until a snapshot is restored", async () => {
  const team = await slipway.newTeam();
  const { id } = await team.deploy("ehpc-cluster", "lab", login);
  rmSync(stateFileOf(id));
  expect((await team.planEdit(id)).failure.reason).toBe("stateMissing");
  const [newest] = await listSnapshots(team.ctx, id);
  expect(newest).toMatchObject({ moment: "after", runNumber: 1, resourceCount: 6, forgets: [] });
  expect(JSON.parse((await downloadSnapshot(team.ctx, newest.id)).state).deployment.resources).toHaveLength(
    8,
  );
  expect(
    (await team.settled(await restoreSnapshot(team.ctx, { snapshotId: newest.id, typedName: "lab" }))).status,
  ).toBe("succeeded");
  const run = await team.planEdit(id);
  expect(actionsOf(run)).toEqual({});
  expect((await team.succeed(run)).status).toBe("ready");
});

describe("limits", () => {
  function withSettings(changes) {
    const { settings } = slipway.services;
    const before = pick(settings, Object.keys(changes));
    Object.assign(settings, changes);
    onTestFinished(() => void Object.assign(settings, before));
  }

  test("a nearly full disk stops a run before it starts", async () => {
    const team = await slipway.newTeam();
    const run = await team.plan("elastigroup-gcp", "lab");
    withSettings({ SLIPWAY_MIN_FREE_MB: 1e9 });
    expect(await team.apply(run)).toMatchObject({
      status: "failed",
      failure: { reason: "diskFull" },
      deployment: { status: "draft" },
    });
  });

  test("expired credentials are named, a long log is cut, and an old one is pruned", async () => {
    const team = await slipway.newTeam();
    withSettings({ SLIPWAY_MAX_LOG_LINES: 10, SLIPWAY_KEEP_LOG_DAYS: 30, SLIPWAY_KEEP_SAMPLE_DAYS: 30 });
    await team.fault("expired");
    const run = await team.apply(await team.plan("ehpc-cluster", "lab", login));
    expect(run.failure.reason).toBe("badCredentials");
    const lines = async () => (await team.events(run.id)).flatMap(({ event }) => event.text ?? []);
    expect(await lines()).toHaveLength(12);
    expect((await lines()).at(-1)).toContain("limit of 10 lines");

    const { db } = team.ctx;
    await db.insert(fleetSamples).values(
      [50, 40, 10].map((days) => ({
        deploymentId: run.deployment.id,
        at: subDays(new Date(), days),
        wanted: days,
        running: 0,
        spot: 0,
      })),
    );
    await prune(team.ctx);
    expect(await lines()).toHaveLength(12);
    await db
      .update(runs)
      .set({ finishedAt: subDays(new Date(), 31) })
      .where(eq(runs.id, run.id));
    await prune(team.ctx);
    expect(await lines()).toEqual([]);
    expect(
      (await db.select().from(fleetSamples).orderBy(fleetSamples.at)).map(({ wanted }) => wanted),
    ).toEqual([40, 10]);
  });
});

test("a file system's description that was changed in the cloud can be accepted", async () => {
  const team = await slipway.newTeam();
  const { id, resources } = await team.deploy("shared-storage", "lab");
  const system = resources.find(({ name }) => name === "file-system");
  await reshape(team, "alibaba", system.id, { description: "Theirs" });
  await team.drift(id);
  await team.settled(await settleDrift(team.ctx, { deploymentId: id, way: "accept" }));
  expect(await team.deployment(id)).toMatchObject({ drifted: false, spec: { description: "Theirs" } });
});
