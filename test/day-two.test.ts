import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { addHours, differenceInDays, differenceInHours, subDays, subHours } from "date-fns";
import { and, eq } from "drizzle-orm";
import { pick, range } from "es-toolkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { deployments, fleetSamples, runs } from "@/lib/db/schema";
import { forgetDeployment } from "@/lib/deployments/forget-deployment";
import { planDeployment } from "@/lib/deployments/plan-deployment";
import { planRollBack } from "@/lib/deployments/roll-back";
import { queueDueDriftChecks } from "@/lib/drift/check-drift";
import { getDrift, requestDriftCheck, settleDrift } from "@/lib/drift/drift";
import { savePolicy } from "@/lib/guardrails/store";
import { expiring, extendExpiry, runExpiries, setExpiry, setProtection } from "@/lib/lifecycle/expiry";
import { runSchedules, saveSchedule } from "@/lib/lifecycle/schedule";
import { listInbox } from "@/lib/notifications/inbox";
import { getRun } from "@/lib/runs/get-run";
import { claimRun, interruptAbandoned, renewLeases } from "@/lib/runs/queue";
import { downloadSnapshot, listSnapshots, restoreSnapshot } from "@/lib/snapshots/snapshots";
import { prune } from "@/lib/worker/prune";
import { filesHolding } from "./support/planted";
import { actionsOf, problemOf, stepOf, useSlipway } from "./support/slipway";

const slipway = useSlipway();
const login = { keyPairName: "lab-key" };
const stateFileOf = (id) => join(slipway.folder, "state/.pulumi/stacks/slipway", `${id}.json`);
const poll = (read) => expect.poll(read, { timeout: 120_000, interval: 100 });
const titles = async (team) => (await listInbox(team.ctx, {})).data.map(({ kind }) => kind);
const setRow = (team, id, changes) =>
  team.ctx.db.update(deployments).set(changes).where(eq(deployments.id, id));

async function reshape(team, cloud, id, changes) {
  const tenant = await team.tenant(cloud);
  const resource = tenant.resources.find((one) => one.id === id);
  tenant.put({ ...resource, properties: { ...resource.properties, ...changes } });
  return () => tenant.resources.find((one) => one.id === id).properties;
}

async function driftOf(team, id) {
  await requestDriftCheck(team.ctx, id);
  await poll(async () => (await getDrift(team.ctx, id)).checking).toBe(false);
  const { failure, resources } = await getDrift(team.ctx, id);
  expect(failure).toBeNull();
  return Object.fromEntries(
    resources.map(({ name, missing, changes }) => [
      name,
      missing ? "missing" : changes.map(({ path, before, after }) => [path, after, before]),
    ]),
  );
}

async function restedLatest(team, id) {
  const [latest] = (await team.deployment(id)).runs;
  return team.settled({ runId: latest.id });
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
    expect(await titles(team)).toEqual(["drifted"]);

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
    await setRow(team, id, { updatedAt: subHours(new Date(), 25) });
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

test("an expiry warns, is extended, yields to protection, and then destroys all but the storage, once", async () => {
  const team = await slipway.newTeam();
  const waiting = await team.settled(
    await planDeployment(team.ctx, {
      ...(await team.proposal("ehpc-cluster", login)),
      name: "lab",
      expiresInDays: 2,
    }),
  );
  // Its plan waits for three days, which must not use up its two.
  await team.ctx.db
    .update(runs)
    .set({ createdAt: subDays(new Date(), 3) })
    .where(eq(runs.id, waiting.id));
  await setRow(team, waiting.deployment.id, expiring(subDays(new Date(), 1)));
  const { id } = await team.succeed(waiting);
  await runExpiries(team.ctx);
  expect(await titles(team)).toEqual([]);
  await setRow(team, id, { expiresAt: addHours(new Date(), 23), expiryDueAt: subHours(new Date(), 1) });
  await Promise.all([runExpiries(team.ctx), runExpiries(team.ctx)]);
  expect(await titles(team)).toEqual(["expiresSoon"]);
  await extendExpiry(team.ctx, id);
  expect(differenceInDays((await team.deployment(id)).expiresAt, new Date())).toBe(7);

  const destroy = await team.planDestroy(id);
  await setProtection(team.ctx, { deploymentId: id, protect: true });
  for (const refused of [
    () => team.confirm(destroy),
    () => team.planDestroy(id),
    () => forgetDeployment(team.ctx, { deploymentId: id, typedName: "lab" }),
  ])
    expect((await problemOf(refused())).code).toBe("protected");
  await setRow(team, id, expiring(subHours(new Date(), 50)));
  await runExpiries(team.ctx);
  expect(await titles(team)).toEqual(["expiryBlocked", "expiresSoon"]);

  await savePolicy(team.ctx, { everyRun: true });
  await setProtection(team.ctx, { deploymentId: id, protect: false });
  await Promise.all([runExpiries(team.ctx), runExpiries(team.ctx)]);
  expect(await restedLatest(team, id)).toMatchObject({
    number: 3,
    trigger: "expiry",
    status: "succeeded",
    deployment: { status: "storageKept", expiresAt: null },
  });
  expect((await team.cloudResources()).map(({ type }) => type)).toEqual([
    "alicloud:nas/fileSystem:FileSystem",
  ]);
});

test("a schedule's missed entries make one run, and no timer takes an operator round the policy", async () => {
  const admin = await slipway.newTeam();
  const operator = await admin.join("operator");
  const { id: deploymentId } = await operator.deploy("elastigroup-gcp", "lab");
  const hourAgo = (hours) => subHours(new Date(), hours).toISOString().slice(11, 16);
  const entry = (hours, sizes) => ({ days: range(1, 8), time: hourAgo(hours), sizes });
  const save = (person, ...entries) => saveSchedule(person.ctx, { deploymentId, timeZone: " utc", entries });
  const afterDowntime = async () => {
    await setRow(admin, deploymentId, { scheduleDueAt: subHours(new Date(), 70) });
    await Promise.all([runSchedules(admin.ctx), runSchedules(admin.ctx)]);
    return restedLatest(admin, deploymentId);
  };
  expect((await problemOf(save(operator, entry(1, { desiredCapacity: 11 })))).issues).toMatchObject([
    { path: "entries.0.desiredCapacity", code: "maxValue" },
  ]);
  await save(operator, entry(5, { desiredCapacity: 8, maxSize: 20 }), entry(1, { desiredCapacity: "０" }));
  expect(await afterDowntime()).toMatchObject({ number: 2, trigger: "schedule", status: "succeeded" });
  expect((await admin.cloudResources("spot"))[0].properties).toMatchObject({
    desiredCapacity: 0,
    maxSize: 20,
  });

  await savePolicy(admin.ctx, { everyRun: true, expiry: { effect: "block", days: 3 } });
  await setExpiry(admin.ctx, { deploymentId, days: 2 });
  await save(operator, entry(1, { desiredCapacity: 9 }));
  expect((await afterDowntime()).status).toBe("planned");
  expect((await titles(admin))[0]).toBe("timerWaits");
  const codes = [
    () => setExpiry(operator.ctx, { deploymentId, days: null }),
    () => setExpiry(operator.ctx, { deploymentId, days: 1 }),
    () => setProtection(operator.ctx, { deploymentId, protect: true }),
  ];
  expect(await Promise.all(codes.map(async (call) => (await problemOf(call())).code))).toEqual([
    "guardrail",
    "forbidden",
    "forbidden",
  ]);
  await extendExpiry(operator.ctx, deploymentId);
  expect(differenceInHours((await admin.deployment(deploymentId)).expiresAt, new Date())).toBe(71);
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

  test("a long queue is refused, and one team's cannot starve another's", async () => {
    await slipway.services.drain();
    withSettings({ SLIPWAY_MAX_QUEUED_RUNS: 3 });
    const [eager, modest] = [await slipway.newTeam(), await slipway.newTeam()];
    const queue = async (team, name) =>
      planDeployment(team.ctx, { ...(await team.proposal("elastigroup-gcp")), name });
    for (const name of ["one", "two", "three"]) await queue(eager, name);
    expect((await problemOf(queue(eager, "four"))).code).toBe("tooManyRuns");
    const claimed = async (lastSlot) => (await claimRun(slipway.services, lastSlot))?.teamId;
    expect([await claimed(false), await claimed(true)]).toEqual([eager.actor.teamId, undefined]);
    await queue(modest, "one");
    expect([await claimed(false), await claimed(false)]).toEqual([modest.actor.teamId, eager.actor.teamId]);

    // However long ago a run began, it is its worker's for as long as that renews it.
    const { db } = slipway.services;
    const [alive, dead] = await db
      .update(runs)
      .set({ createdAt: subHours(new Date(), 30), heartbeatAt: subHours(new Date(), 1) })
      .where(and(eq(runs.teamId, eager.actor.teamId), eq(runs.status, "planning")))
      .returning();
    await renewLeases(db, [alive.id]);
    await interruptAbandoned(slipway.services, 120);
    expect([(await getRun(eager.ctx, alive.id)).status, (await getRun(eager.ctx, dead.id)).status]).toEqual([
      "planning",
      "interrupted",
    ]);
  });
});
