import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import { expect, onTestFinished, test, vi } from "vitest";
import { OWNER_TAG } from "@/lib/blueprints/tags";
import { isEngineAlive } from "@/lib/engine/processes";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { cancelRun } from "@/lib/provisioning/runs/cancel-run";
import { confirmRun } from "@/lib/provisioning/runs/confirm-run";
import { getRun } from "@/lib/provisioning/runs/get-run";
import { retryRun } from "@/lib/provisioning/runs/retry-run";
import { runs } from "@/lib/provisioning/tables";
import { VSWITCH } from "@/lib/sandbox/alibaba/network";
import { Lifecycle } from "@/lib/sandbox/lifecycle";
import { LIVES } from "./support/lives";
import { filesHolding } from "./support/planted";
import { actionsOf, problemOf, useSlipway } from "./support/slipway";

const slipway = useSlipway({ SLIPWAY_SANDBOX_PACE: "0.3" });
const login = { keyPairName: "lab-key" };
const starts = (name) => (event) => event.type === "step" && event.resource.name === name;
const clusters = async (team) =>
  (await team.cloudResources()).filter(({ type }) => type.endsWith(":Cluster"));

test("a failure names resource, code and request id, and a retry makes only what is missing", async () => {
  const team = await slipway.newTeam();
  await team.fault("outOfStock");
  const failed = await team.apply(await team.plan("ehpc-cluster", "lab", login));
  expect(failed).toMatchObject({
    status: "failed",
    canRetry: true,
    deployment: { status: "incomplete", price: { lines: [{ label: "keptStorage" }], totals: [] } },
  });
  expect(failed.failure).toEqual({
    reason: "outOfStock",
    code: "OperationDenied.NoStock",
    message: "The requested resource is sold out in the specified zone.",
    requestId: expect.stringMatching(/^[\dA-F-]{36}$/),
    resource: { name: "cluster", type: "alicloud:ehpc/cluster:Cluster" },
  });

  const retry = await team.settled(await retryRun(team.ctx, failed.id));
  expect(retry).toMatchObject({ number: 2, recovered: [] });
  expect(actionsOf(retry)).toEqual({ cluster: "create" });
  expect((await team.succeed(retry)).status).toBe("ready");
  expect(await team.cloudResources()).toHaveLength(6);
  expect((await problemOf(retryRun(team.ctx, failed.id))).code).toBe("nothingToRetry");
});

test("a cancelled run records all that it made, and blocks other runs until it has stopped", async () => {
  const team = await slipway.newTeam();
  const run = await team.plan("ehpc-cluster", "lab", login);
  await team.fault("slow");
  await team.confirm(run);
  await team.events(run.id, { until: starts("cluster") });
  await cancelRun(team.ctx, run.id);
  expect((await getRun(team.ctx, { runId: run.id })).cancelling).toBe(true);
  expect((await problemOf(planDeployment(team.ctx, await team.editRequest(run.deployment.id)))).code).toBe(
    "runInProgress",
  );

  expect(await team.settled({ runId: run.id })).toMatchObject({ status: "cancelled", failure: null });
  const deployment = await team.deployment(run.deployment.id);
  expect(deployment.resources).toHaveLength(6);
  expect(deployment.price.totals[0].hourly).toBe("2.652");

  const finished = await team.succeed(await team.settled(await retryRun(team.ctx, run.id)));
  expect(finished.outputs.clusterId).toBe((await clusters(team))[0].id);
  expect(await clusters(team)).toHaveLength(1);
});

test("a cancel right after confirming creates no cluster", async () => {
  const team = await slipway.newTeam();
  const run = await team.plan("ehpc-cluster", "lab", login);
  await team.confirm(run);
  await cancelRun(team.ctx, run.id);
  expect((await team.settled({ runId: run.id })).status).toBe("cancelled");
  expect(await clusters(team)).toEqual([]);
});

test("viewers who join or resume at any point see every event once, in order", async () => {
  const team = await slipway.newTeam();
  const run = await team.plan("ehpc-cluster", "lab", login);
  await team.confirm(run);
  const whole = team.events(run.id);
  const head = await team.events(run.id, { until: starts("vswitch") });
  const tail = await team.events(run.id, { after: head.at(-1).seq });

  expect(tail.length).toBeGreaterThan(0);
  expect([...head, ...tail]).toEqual(await whole);
  expect((await whole).map(({ seq }) => seq)).toEqual((await whole).map((_event, index) => index + 1));
  expect(await team.events(run.id)).toEqual(await whole);
});

test("only the newest plan can be confirmed, once, and only against the state it was made for", async () => {
  const team = await slipway.newTeam();
  const { id } = await team.deploy("ehpc-cluster", "lab", login);
  const older = await team.planEdit(id, { description: "older" });
  const newer = await team.planEdit(id, { description: "newer" });
  expect((await problemOf(confirmRun(team.ctx, { runId: older.id }))).code).toBe("runNotPlanned");

  const stateFile = join(slipway.folder, "state/.pulumi/stacks/slipway", `${id}.json`);
  writeFileSync(stateFile, readFileSync(stateFile, "utf8").replaceAll('"running"', '"stopped"'));
  await team.confirm(newer);
  expect((await problemOf(confirmRun(team.ctx, { runId: newer.id }))).code).toBe("runNotPlanned");
  expect(await team.settled({ runId: newer.id })).toMatchObject({
    failure: { reason: "stateChanged" },
    deployment: { status: "ready" },
  });
  expect((await clusters(team))[0].properties.description).toBeUndefined();
});

test("after the engine is killed, what it made is adopted and what only shares its name is not", async () => {
  const team = await slipway.newTeam();
  const run = await team.plan("ehpc-cluster", "lab", login);
  await team.fault("slow");
  await team.confirm(run);
  await expect.poll(() => clusters(team), { timeout: 60_000 }).toHaveLength(1);
  const [made] = await clusters(team);
  const tenant = await team.tenant();
  tenant.put(
    { ...made, id: "ehpc-namesake", properties: { ...made.properties, vswitchId: "vsw-elsewhere" } },
    { ...made, id: "ehpc-twin" },
  );
  const [{ enginePid }] = await team.ctx.db.select().from(runs).where(eq(runs.id, run.id));
  process.kill(enginePid, "SIGKILL");
  expect(await team.settled({ runId: run.id })).toMatchObject({
    status: "interrupted",
    deployment: { status: "incomplete" },
  });
  expect(isEngineAlive(enginePid)).toBe(false);

  const { lastRun: recovery } = await team.deployment(run.deployment.id);
  expect((await team.settled({ runId: recovery.id })).recovered).toMatchObject([
    { name: "cluster", outcome: "ambiguous", ids: [made.id, "ehpc-twin"] },
  ]);
  const possiblyUnrecorded = await team.settled(await retryRun(team.ctx, run.id));
  expect((await problemOf(confirmRun(team.ctx, { runId: possiblyUnrecorded.id }))).issues[0].code).toBe(
    "typeName",
  );

  tenant.remove("ehpc-twin");
  const retry = await team.planEdit(run.deployment.id);
  expect(retry).toMatchObject({
    recovered: [{ outcome: "adopted", ids: [made.id] }],
    deployment: { price: { totals: [{ hourly: "2.652" }] } },
  });
  expect(actionsOf(retry)).toEqual({});
  expect((await team.succeed(retry)).outputs.clusterId).toBe(made.id);
});

test("a vSwitch that the provider had not yet tagged is adopted, and a namesake with another range is not", async () => {
  const team = await slipway.newTeam();
  const switches = async () => (await team.cloudResources()).filter(({ type }) => type === VSWITCH);
  const run = await team.plan("ehpc-cluster", "lab", login);
  const waiting = vi
    .spyOn(Lifecycle.prototype, "wait")
    .mockImplementation(async () => (await switches()).length > 0 && new Promise(() => {}));
  onTestFinished(() => waiting.mockRestore());
  await team.confirm(run);
  await expect.poll(switches, { timeout: 60_000 }).toHaveLength(1);
  const [made] = await switches();
  expect(made.properties).not.toHaveProperty("tags");
  const namesake = { ...made.properties, cidrBlock: "10.0.200.0/24" };
  (await team.tenant()).put({ ...made, id: "vsw-namesake", properties: namesake });
  const [{ enginePid }] = await team.ctx.db.select().from(runs).where(eq(runs.id, run.id));
  process.kill(enginePid, "SIGKILL");
  await team.settled({ runId: run.id });
  waiting.mockRestore();

  const { lastRun: recovery } = await team.deployment(run.deployment.id);
  expect((await team.settled({ runId: recovery.id })).recovered).toContainEqual(
    expect.objectContaining({ name: "vswitch", outcome: "adopted", ids: [made.id] }),
  );
  await team.succeed(await team.settled(await retryRun(team.ctx, run.id)));
  expect((await switches()).map(({ id, properties }) => [id, properties.tags]).sort()).toEqual([
    [made.id, { [OWNER_TAG]: run.deployment.id }],
    ["vsw-namesake", undefined],
  ]);
});

test("what a provider made before it died is adopted, with its password, as a creation and as a replacement", async () => {
  const team = await slipway.newTeam();
  const password = "Planted-Secret-9";
  const attaching = vi.spyOn(slipway.services.clouds, "engineAccess");
  onTestFinished(() => attaching.mockRestore());

  async function loseProviderDuring(run) {
    const earlier = await clusters(team);
    const isNew = ({ id }) => !earlier.some((old) => old.id === id);
    await team.fault("slow");
    await team.confirm(run);
    await expect.poll(async () => (await clusters(team)).some(isNew), { timeout: 60_000 }).toBe(true);
    attaching.mock.settledResults.at(-1).value.close();
    expect(await team.settled({ runId: run.id })).toMatchObject({ status: "failed" });

    const { id } = (await clusters(team)).find(isNew);
    const { lastRun: recovery } = await team.deployment(run.deployment.id);
    expect(await team.settled({ runId: recovery.id })).toMatchObject({
      kind: "recover",
      failure: null,
      recovered: [{ name: "cluster", outcome: "adopted", ids: [id] }],
    });
    expect(filesHolding(slipway.folder, password)).toEqual([]);
    const retry = await team.settled(await retryRun(team.ctx, run.id));
    expect(Object.values(actionsOf(retry)).filter((action) => action !== "delete")).toEqual([]);
    await team.succeed(retry);
    expect((await clusters(team)).map((cluster) => cluster.id)).toEqual([id]);
  }

  const run = await team.plan("ehpc-cluster", "lab", { ...LIVES["ehpc-cluster"].values, password });
  await loseProviderDuring(run);
  await loseProviderDuring(await team.planEdit(run.deployment.id, LIVES["ehpc-cluster"].replace));
});

test("a run says what it changed, whatever came after it", async () => {
  const team = await slipway.newTeam();
  const [{ value: clusterId }] = await team.options("ackClusters");
  const { id } = await team.deploy("ack-node-pool", "pool", {
    clusterId,
    keyName: "lab-key",
    desiredSize: 2,
  });
  const refused = await team.planEdit(id, { desiredSize: 3 });
  await team.fault("denied");
  await team.apply(refused);
  const states = async () => (await team.revisions(id)).map(({ state, current }) => [state, current]);
  expect(await states()).toEqual([
    ["notApplied", false],
    ["applied", true],
  ]);
  await team.succeed(await team.planEdit(id, { desiredSize: 4 }));
  expect(await getRun(team.ctx, { runId: refused.id })).toMatchObject({ tookEffect: false });
  expect((await states()).map(([state]) => state)).toEqual(["applied", "notApplied", "applied"]);
});
