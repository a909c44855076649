import { addMinutes } from "date-fns";
import { eq } from "drizzle-orm";
import { expect, onTestFinished, test, vi } from "vitest";
import { WRITER } from "@/lib/clouds/writer";
import * as api from "@/lib/entry/api/operations";
import { rowsWhere } from "@/lib/platform/db/rows";
import { reservations } from "@/lib/provisioning/tables";
import { KUBERNETES_ACTIONS } from "@/lib/sandbox/alibaba/kubernetes-actions";
import { Refusal } from "@/lib/sandbox/refusal";
import { ANSWER_LOST } from "@/lib/workloads/core/cloud-calls";
import { replaceCall } from "./support/cluster";
import { LIVES } from "./support/lives";
import { actionsOf, problemOf, useSlipwayWithSandboxEngine } from "./support/slipway";

const slipway = useSlipwayWithSandboxEngine();
const [OLD, NEXT, NEWEST] = ["1.32.7-aliyun.1", "1.33.3-aliyun.1", "1.34.1-aliyun.1"];
const AUTOSCALING = { sizing: "autoscaling", scalingConfig: { minSize: 2, maxSize: 2 } };

async function cluster(pools) {
  const team = await slipway.newTeam();
  const { id, outputs } = await team.deploy("ack-cluster", "lab", { version: OLD });
  const ids = {};
  for (const [name, values] of Object.entries(pools))
    ids[name] = (
      await team.deploy("ack-node-pool", name, {
        clusterId: outputs.clusterId,
        keyName: "lab-key",
        ...values,
      })
    ).id;
  const versions = async () => (await team.nodes(id)).map(({ kubernetes }) => kubernetes.version);
  const upgrade = (version, more = {}, by = team) =>
    api.upgradeCluster(by.ctx, { deploymentId: id, version, ...more });
  return { team, id, ids, versions, upgrade };
}

/** Records how many nodes the pool has each time that it is asked to release some. */
function sizesAtRemoval() {
  const [sizes, remove] = [[], KUBERNETES_ACTIONS.RemoveNodePoolNodes];
  const spy = vi.spyOn(KUBERNETES_ACTIONS, "RemoveNodePoolNodes").mockImplementation((params, place) => {
    const nodepool_id = params.path.split("/")[4];
    sizes.push(
      KUBERNETES_ACTIONS.DescribeClusterNodes({ path: params.path, nodepool_id }, place).nodes.length,
    );
    return remove(params, place);
  });
  onTestFinished(() => spy.mockRestore());
  return sizes;
}

test("one approved action checks, upgrades the control plane, rolls each pool and upgrades subscriptions in place", async () => {
  const { team, id, ids, versions, upgrade } = await cluster({
    fixed: {},
    scaling: AUTOSCALING,
    prepaid: { instanceChargeType: "PrePaid", period: 1 },
  });
  const prepaid = (await team.nodes(ids.prepaid)).map((node) => node.id);
  await api.savePolicy(team.ctx, { everyRun: true });
  await api.setProtection(team.ctx, { deploymentId: ids.fixed, protect: true });
  expect((await problemOf(upgrade(NEXT, { requestApproval: true }))).issues).toMatchObject([
    { path: "typedName" },
  ]);
  const { requestId, cost } = await upgrade(NEXT, { requestApproval: true, typedName: "lab" });
  expect(Number(cost.hourly)).toBeGreaterThan(0);
  const sizes = sizesAtRemoval();
  await api.reviewAction((await team.join("admin")).ctx, {
    deploymentId: id,
    requestId,
    decision: "approve",
  });

  const task = await team.taskUntil(id);
  expect(task).toMatchObject({ failure: null, state: "running" });
  expect(task.upgrade.steps.map(({ kind }) => kind).sort()).toEqual([
    "check",
    "controlPlane",
    "inPlace",
    "roll",
    "roll",
  ]);
  expect(await versions()).toEqual(Array(6).fill(NEXT));
  expect(sizes).toEqual([3, 3, 3, 3]);
  expect((await team.nodes(ids.prepaid)).map((node) => node.id)).toEqual(prepaid);
  expect(await team.deployment(id)).toMatchObject({
    spec: { version: NEXT, upgradePolicy: { controlPlaneOnly: true } },
    lastRun: { trigger: "upgrade", status: "succeeded" },
  });
  for (const pool of Object.values(ids)) expect(actionsOf(await team.planRefreshed(pool))).toEqual({});
});

test("a failed pre-check changes nothing, and no step leaves the nodes two versions behind", async () => {
  const { team, id, versions, upgrade } = await cluster({ fixed: {} });
  await team.fault("taskFails");
  await upgrade(NEXT);
  expect((await team.taskUntil(id)).failure.params).toMatchObject({
    step: "check",
    message: expect.stringContaining("DeprecatedAPIs"),
  });
  expect([await team.notices(), (await team.deployment(id)).spec.version]).toEqual([["upgradeFailed"], OLD]);
  expect((await problemOf(upgrade(NEWEST))).issues).toMatchObject([{ code: "upgradeStep" }]);

  await team.succeed(await team.planEdit(id, { version: NEXT }));
  expect(await team.refusals(id, { version: NEWEST })).toEqual(["version: nodesBehind"]);
  expect((await problemOf(upgrade(NEWEST))).issues).toMatchObject([
    { code: "nodesBehind", params: { values: OLD } },
  ]);

  const member = await team.join("member");
  await api.shareDeployment(team.ctx, {
    deploymentId: id,
    userIds: [member.actor.userId],
    editorIds: [member.actor.userId],
  });
  expect((await problemOf(upgrade(NEXT, {}, member))).issues).toMatchObject([
    { code: "notShared", params: { name: "fixed" } },
  ]);
  await upgrade(NEXT, { inPlace: true });
  expect((await problemOf(upgrade(NEXT))).code).toMatch(/taskInProgress|nothingToRoll/);
  await team.taskUntil(id);
  expect((await api.getWorkload(team.ctx, id)).tasks).toEqual([]);
  expect(await versions()).toEqual([NEXT, NEXT]);
  expect(await team.refusals(id, { version: OLD })).toEqual(["version: versionBehind"]);
  expect(actionsOf(await team.planEdit(id, { version: NEWEST }))).toEqual({ cluster: "update" });
});

test("a roll takes a whole pool only when asked, and its surge meets the budget", async () => {
  const { team, ids } = await cluster({ two: {}, one: { desiredSize: 1 } });
  const roll = (name, more) => api.rollNodes(team.ctx, { deploymentId: ids[name], all: true, ...more });
  for (const [name, more] of [
    ["two", { batchSize: 5 }],
    ["one", { surge: false }],
  ])
    expect((await problemOf(roll(name, more))).issues).toMatchObject([{ path: "wholePool" }]);
  const sizes = sizesAtRemoval();
  const { perNode } = await api.getSurgePrice(team.ctx, ids.one);
  expect((await roll("one")).cost).toMatchObject({ hourly: perNode.hourly, currency: "CNY" });
  await team.taskUntil(ids.one);

  const past = { firstDay: "2026-01-01", lastDay: "2026-01-02" };
  await api.saveBudget(team.ctx, { ...past, currency: "CNY", sandbox: true, amount: 1, blocks: true });
  expect((await problemOf(roll("two"))).issues).toMatchObject([{ code: "budgetEnded" }]);
  await roll("two", { surge: false });
  await team.taskUntil(ids.two);
  expect(sizes).toEqual([2, 2, 2]);
});

test.for(["elastigroup-aws", "elastigroup-gcp", "elastigroup-azure"])(
  "a roll of %s prices its extra instances at the dearest type, and meets the budget",
  async (blueprintId) => {
    const team = await slipway.newTeam();
    const {
      id: deploymentId,
      account,
      spec,
    } = await team.deploy(blueprintId, "lab", LIVES[blueprintId].values);
    const item = spec.instanceTypesOndemand ?? spec.vmSizes.odSizes[0];
    await api.setPrice(team.ctx, {
      accountId: account.id,
      item,
      billing: "onDemand",
      price: 7,
      currency: "USD",
    });
    const roll = () => api.rollNodes(team.ctx, { deploymentId, batchSize: 1000, wholePool: true });
    const { length } = await team.nodes(deploymentId);
    expect((await api.getSurgePrice(team.ctx, deploymentId)).perNode).toMatchObject({ hourly: "7" });
    expect((await roll()).cost).toEqual({ hourly: String(7 * length), upfront: "0", currency: "USD" });
    await team.taskUntil(deploymentId);

    await api.saveBudget(team.ctx, { deploymentId, currency: "USD", amount: 1, blocks: true });
    expect((await problemOf(roll())).issues).toMatchObject([{ code: "overBudget" }]);
  },
);

test("a group's roll counts the batch that Spot takes, and a spot price only where nothing dearer can start", async () => {
  const team = await slipway.newTeam();
  const values = {
    ...LIVES["elastigroup-aws"].values,
    instanceTypesSpots: ["x2idn.large"],
    instanceTypesOndemand: "x2idn.large",
  };
  const large = { desiredCapacity: 150, maxSize: 150, spotPercentage: 100, fallbackToOndemand: true };
  const { id: deploymentId, account } = await team.deploy("elastigroup-aws", "lab", { ...values, ...large });
  await api.setPrice(team.ctx, {
    accountId: account.id,
    item: "x2idn.large",
    billing: "spot",
    price: 1,
    currency: "USD",
  });
  await api.saveBudget(team.ctx, { deploymentId, currency: "USD", amount: 1e7, blocks: true });
  const roll = () => api.rollNodes(team.ctx, { deploymentId, batchSize: 1 });
  expect(await api.getSurgePrice(team.ctx, deploymentId)).toEqual({ perNode: null });
  expect(await problemOf(roll())).toMatchObject({
    code: "needsApproval",
    issues: [{ code: "priceUnknown" }],
  });

  await team.succeed(await team.planEdit(deploymentId, { fallbackToOndemand: false }));
  expect((await roll()).cost.hourly).toBe("2");
  await team.taskUntil(deploymentId);
});

test.for([
  ["fixed", {}],
  ["autoscaling", AUTOSCALING],
])("a stopped roll of a %s pool drains and releases the node that it added", async ([, values]) => {
  const {
    team,
    ids: { pool: deploymentId },
  } = await cluster({ pool: values });
  const nodes = async () =>
    (await team.nodes(deploymentId)).map(({ id, kubernetes }) => [id, kubernetes.cordoned]);
  const before = await nodes();
  const remove = vi.spyOn(KUBERNETES_ACTIONS, "RemoveNodePoolNodes").mockImplementation(() => {
    throw new Refusal("InvalidNodePoolStatus.Forbidden", "The pool is scaling.");
  });
  onTestFinished(() => remove.mockRestore());
  await api.rollNodes(team.ctx, { deploymentId, all: true });
  await team.taskUntil(deploymentId, ({ problem }) => problem);
  expect(await nodes()).toHaveLength(3);
  await api.setTaskState(team.ctx, { deploymentId, action: "stop" });
  await team.taskUntil(deploymentId, (task) => task.nodes.some(({ extra }) => extra));
  remove.mockRestore();
  expect(await team.taskUntil(deploymentId)).toMatchObject({ state: "stopped", failure: null });
  expect(await nodes()).toEqual(before);
  expect(actionsOf(await team.planRefreshed(deploymentId))).toEqual({});
});

test("a roll whose new node never comes drains nothing, and takes its order back", async () => {
  const {
    team,
    ids: { pool: deploymentId },
  } = await cluster({ pool: {} });
  const before = await team.nodes(deploymentId);
  const list = KUBERNETES_ACTIONS.DescribeClusterNodes;
  const hide = vi.spyOn(KUBERNETES_ACTIONS, "DescribeClusterNodes").mockImplementation((params, place) => {
    const nodes = list(params, place).nodes.filter((node) =>
      before.some(({ id }) => id === node.instance_id),
    );
    return { nodes, page: { total_count: nodes.length } };
  });
  onTestFinished(() => hide.mockRestore());
  await api.rollNodes(team.ctx, { deploymentId, all: true, timeoutMinutes: 10 });
  const { deadline } = await team.taskUntil(deploymentId, ({ cloudTaskId }) => cloudTaskId);
  await team.setClock(addMinutes(deadline, 1));
  expect((await team.taskUntil(deploymentId)).failure.code).toBe("taskTimedOut");
  expect((await team.nodes(deploymentId)).map(({ kubernetes }) => kubernetes.cordoned)).toEqual([
    false,
    false,
  ]);
  expect(actionsOf(await team.planRefreshed(deploymentId))).toEqual({});
});

test("an upgrade meets its pools' budgets before it starts, and buys nothing", async () => {
  const { team, id, ids, upgrade } = await cluster({ pool: {} });
  const budget = { deploymentId: ids.pool, currency: "CNY", amount: 1, blocks: true };
  await api.saveBudget(team.ctx, budget);
  expect((await problemOf(upgrade(NEXT))).issues).toMatchObject([{ code: "overBudget" }]);
  await api.saveBudget(team.ctx, { ...budget, amount: 1e6 });

  await team.succeed(await team.planEdit(ids.pool, { instanceChargeType: "PrePaid", period: 1 }));
  await upgrade(NEXT);
  expect((await team.taskUntil(id)).upgrade.steps.at(-1)).toMatchObject({ kind: "inPlace", state: "done" });

  const roll = (more) => api.rollNodes(team.ctx, { deploymentId: ids.pool, all: true, ...more });
  const reserved = () => rowsWhere(team.ctx.db, reservations, eq(reservations.deploymentId, ids.pool));
  expect((await problemOf(roll())).code).toBe("buysSubscription");
  const { cost } = await roll({ buySubscription: true });
  expect(await reserved()).toMatchObject([{ upfront: cost.upfront }]);
  await team.taskUntil(ids.pool);
  await team.nodes(ids.pool);
  expect(await reserved()).toEqual([]);
});

test("a pool is told to upgrade in place only once", async () => {
  const { team, id, upgrade } = await cluster({ pool: {} });
  const call = vi.spyOn(KUBERNETES_ACTIONS, "UpgradeClusterNodepool").mockImplementation(() => {
    throw new Refusal("InvalidNodePoolStatus.Forbidden", "The pool is scaling.");
  });
  onTestFinished(() => call.mockRestore());
  await upgrade(NEXT, { inPlace: true });
  expect((await team.taskUntil(id)).failure.params).toMatchObject({
    step: "inPlace",
    message: "The pool is scaling.",
  });
  expect(call).toHaveBeenCalledOnce();
});

test("an in-place upgrade whose answer was lost is not asked for again", async () => {
  const { team, id, upgrade } = await cluster({ pool: {} });
  const { clouds } = slipway.services;
  const writer = clouds[WRITER];
  // An error that is no refusal ends the step where the death of its worker would.
  const asked = vi.fn().mockRejectedValue(new Error("The worker died."));
  const spy = vi.spyOn(clouds, WRITER).mockImplementation((...place) => ({
    controls(source) {
      const real = writer(...place).controls(source);
      return { ...real, upgrades: { ...real.upgrades, upgradePool: asked } };
    },
  }));
  onTestFinished(() => spy.mockRestore());
  await upgrade(NEXT, { inPlace: true });
  expect((await team.taskUntil(id)).failure).toEqual(ANSWER_LOST);
  expect(asked).toHaveBeenCalledOnce();
});

test("an upgrade that waits for someone's plan gives up at its time limit", async () => {
  const { team, id, upgrade } = await cluster({ pool: {} });
  const check = replaceCall(KUBERNETES_ACTIONS, "GetClusterCheck", () => {
    throw new Refusal("ServiceUnavailable", "Try again.");
  });
  await upgrade(NEXT);
  await team.planEdit(id, { deletionProtection: !(await team.deployment(id)).spec.deletionProtection });
  check.mockRestore();
  const { deadline } = await team.taskUntil(id, ({ problem }) => problem?.code === "runInProgress");
  await team.setClock(addMinutes(deadline, 5));
  expect((await team.taskUntil(id)).failure.code).toBe("taskTimedOut");
  expect((await team.deployment(id)).spec.version).toBe(OLD);
});

test("an approval does not buy more than its request showed", async () => {
  const { team, ids } = await cluster({ pool: {} });
  const deploymentId = ids.pool;
  await team.succeed(await team.planEdit(deploymentId, { instanceChargeType: "PrePaid", period: 1 }));
  await api.savePolicy(team.ctx, { everyRun: true });
  const roll = { deploymentId, all: true, buySubscription: true, requestApproval: true };
  const { requestId } = await api.rollNodes(team.ctx, roll);
  const approver = await team.join("admin");
  const approve = () => api.reviewAction(approver.ctx, { deploymentId, requestId, decision: "approve" });
  const { clouds } = slipway.services;
  const catalog = clouds.catalog;
  const dearer = vi.spyOn(clouds, "catalog").mockImplementation((...given) => {
    const real = catalog(...given);
    return { ...real, quote: async (machine) => ({ ...(await real.quote(machine)), amount: "99999" }) };
  });
  onTestFinished(() => dearer.mockRestore());
  expect((await problemOf(approve())).code).toBe("requestClosed");
  dearer.mockRestore();
  await approve();
  expect((await team.taskUntil(deploymentId)).failure).toBeNull();
});

test("a stopped roll that cannot release the node that it added leaves it in service, and says so", async () => {
  const {
    team,
    ids: { pool: deploymentId },
  } = await cluster({ pool: {} });
  const remove = vi.spyOn(KUBERNETES_ACTIONS, "RemoveNodePoolNodes").mockImplementation(() => {
    throw new Refusal("InvalidNodePoolStatus.Forbidden", "The pool is scaling.");
  });
  onTestFinished(() => remove.mockRestore());
  await api.rollNodes(team.ctx, { deploymentId, all: true });
  await team.taskUntil(deploymentId, ({ problem }) => problem);
  await api.setTaskState(team.ctx, { deploymentId, action: "stop" });
  const { deadline } = await team.taskUntil(
    deploymentId,
    (task) => task.problem && task.nodes.some(({ extra }) => extra),
  );
  await team.setClock(addMinutes(deadline, 5));
  expect((await team.taskUntil(deploymentId)).failure.code).toBe("extraNodesLeft");
  expect((await team.nodes(deploymentId)).map(({ kubernetes }) => kubernetes.cordoned)).toEqual([
    false,
    false,
    false,
  ]);
});
