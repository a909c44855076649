import { addMinutes } from "date-fns";
import { expect, onTestFinished, test, vi } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { EHPC_ACTIONS } from "@/lib/sandbox/alibaba/ehpc-actions";
import { EHPC_V2_ACTIONS } from "@/lib/sandbox/alibaba/ehpc-v2-actions";
import { KUBERNETES_ACTIONS } from "@/lib/sandbox/alibaba/kubernetes-actions";
import { Refusal } from "@/lib/sandbox/refusal";
import { openWorkload } from "@/lib/workloads/store/open-workload";
import { nodeTasks } from "@/lib/workloads/tables";
import { advanceTask } from "@/lib/workloads/execution/advance-task";
import { LIVES } from "./support/lives";
import { actionsOf, problemOf, useSlipwayWithSandboxEngine } from "./support/slipway";

// What becomes of the calls that a cloud accepts now and finishes later.

const slipway = useSlipwayWithSandboxEngine();
const idsOf = (nodes) => nodes.map(({ id }) => id);

async function deployed(blueprintId, values, { name = "lab", cloud = "alibaba" } = {}) {
  const team = await slipway.newTeam();
  const clusterId = blueprintId === "ack-node-pool" && (await team.options("ackClusters"))[0].value;
  const { id: deploymentId } = await team.deploy(blueprintId, name, {
    ...values,
    ...(clusterId && { clusterId }),
  });
  const until = (done?) => team.taskUntil(deploymentId, done);
  return {
    team,
    deploymentId,
    until,
    nodes: () => team.nodes(deploymentId),
    act: (operation, input = {}) => api[operation](team.ctx, { deploymentId, ...input }),
    fault: (fault) => team.fault(fault, cloud),
    /** Lets the cloud's time pass the task's limit, and returns why it failed. */
    async outwait() {
      const { deadline } = await until((task) => task.deadline);
      await team.setClock(addMinutes(deadline, 1), cloud);
      const failed = await until((task) => task.failure);
      // A removal that has begun gets longer to end in.
      if (!failed.finished) await team.setClock(addMinutes(failed.deadline, 1), cloud);
      return (await until()).failure;
    },
  };
}

function pool(values = {}, name = "pool") {
  return deployed("ack-node-pool", { keyName: "lab-key", desiredSize: 2, ...values }, { name });
}

function spyOnCall(actions, name) {
  const spy = vi.spyOn(actions, name);
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.lastCall[0];
}

test.concurrent(
  "a removal that fails or never ends says so, gives the node back and blocks nothing",
  async () => {
    const { team, deploymentId, act, fault, until, nodes, outwait } = await pool();
    const [{ id: nodeId, name }] = await nodes();
    const cordons = async () => (await nodes()).map(({ kubernetes }) => kubernetes.cordoned);

    await fault("taskFails");
    await act("removeNode", { nodeId });
    const failed = await until();
    expect(failed.failure).toMatchObject({
      code: "cloudTaskFailed",
      params: { message: expect.stringContaining("refused") },
    });
    expect(await cordons()).toEqual([false, false]);
    expect(await team.notices()).toEqual(["nodeTaskFailed"]);
    await act("setTaskState", { action: "dismiss", taskId: failed.id });
    expect((await api.getWorkload(team.ctx, deploymentId)).tasks).toEqual([]);

    await fault("taskHangs");
    await act("removeNode", { nodeId, timeoutMinutes: 20 });
    const open = await until(({ cloudTaskId }) => cloudTaskId);
    const dismissal = act("setTaskState", { action: "dismiss", taskId: open.id });
    expect((await problemOf(dismissal)).code).toBe("taskInProgress");
    expect(await outwait()).toMatchObject({
      code: "taskTimedOut",
      params: { minutes: 20, names: expect.stringContaining(name) },
    });

    await fault("taskHangs");
    await act("removeNode", { nodeId });
    await until(({ cloudTaskId }) => cloudTaskId);
    await act("setTaskState", { action: "stop" });
    await fault("silent");
    await act("setTaskState", { action: "abandon" });
    expect(await until()).toMatchObject({ state: "stopped", failure: null });
    await fault(undefined);

    await act("removeNode", { nodeId });
    expect((await until()).failure).toBeNull();
    expect(await nodes()).toHaveLength(1);
  },
);

test.concurrent("a task runs out of time while the cloud is silent, but not while it is paused", async () => {
  const { team, deploymentId, act, fault, until, nodes, outwait } = await pool();
  await fault("taskHangs");
  await act("rollNodes", { all: true, surge: false });
  const { deadline } = await until(({ cloudTaskId }) => cloudTaskId);
  await act("setTaskState", { action: "pause" });
  await team.setClock(addMinutes(deadline, 1));
  await until((task) => task.deadline > deadline);
  await act("setTaskState", { action: "resume" });
  await fault("silent");
  expect((await outwait()).code).toBe("taskTimedOut");
  await fault(undefined);
  expect(await nodes()).toHaveLength(2);
  expect(actionsOf(await team.planRefreshed(deploymentId))).toEqual({});
});

test.concurrent(
  "a roll of an autoscaling pool takes no second node while the first one's pods wait for room",
  async () => {
    const { team, deploymentId, act, until, nodes } = await pool({
      sizing: "autoscaling",
      scalingConfig: { minSize: 1, maxSize: 9 },
    });
    const tenant = await team.tenant();
    const [{ id }] = (await team.deployment(deploymentId)).resources;
    tenant.put({ ...tenant.resources.find((one) => one.id === id), contents: { demand: 2 } });
    await team.setClock(new Date());
    const old = idsOf(await nodes());

    await act("rollNodes", { all: true, surge: false });
    await until((task) => task.nodes[0].stage === "replacing");
    for (let step = 0; step < 3; step++) await advanceTask(team.ctx, deploymentId);
    expect((await until((task) => task.nodes[0].pending)).nodes).toMatchObject([
      { stage: "replacing", pending: ["training/trainer-0"] },
      { stage: "waiting" },
    ]);
    await team.setClock(undefined);
    expect((await until()).failure).toBeNull();
    expect(new Set([...old, ...idsOf(await nodes())]).size).toBe(4);
  },
);

test.concurrent(
  "pods with no controller or with local data are named, and go only with a yes to each kind",
  async () => {
    const { team, deploymentId, act, until, nodes } = await pool({}, "scratch-pool");
    const [{ id: nodeId, name, kubernetes }, other] = await nodes();
    const [unmanaged, localData] = ["debug", "cache"].map((app) => `default/${app}-${nodeId.slice(-6)}`);
    expect(kubernetes.atRisk).toEqual({ unmanaged: [unmanaged], localData: [localData] });
    for (const operation of ["drainNode", "removeNode"])
      expect(await problemOf(act(operation, { nodeId }))).toMatchObject({
        code: "podsAtRisk",
        params: { unmanaged, localData },
      });
    expect((await problemOf(act("rollNodes", { all: true, deleteLocalData: true }))).params).toMatchObject({
      unmanagedCount: 2,
      localDataCount: 0,
    });

    // As it was stored before a task had a time limit or a yes.
    await team.ctx.db.insert(nodeTasks).values({
      deploymentId,
      createdBy: team.actor.userId,
      kind: "drain",
      nodes: [{ id: nodeId, name, stage: "draining" }],
    });
    expect((await until()).failure).toMatchObject({ code: "podsAtRisk", params: { unmanaged } });
    expect((await nodes())[0].kubernetes).toMatchObject({ cordoned: false, pods: kubernetes.pods });

    await act("drainNode", { nodeId, deleteUnmanagedPods: true, deleteLocalData: true });
    expect((await until()).failure).toBeNull();
    expect((await nodes()).map((node) => node.kubernetes.pods)).toEqual([1, other.kubernetes.pods]);
  },
);

test("a roll whose removal is refused tries again, and remembers whose pods it has evicted", async () => {
  const { act, until } = await pool();
  const remove = vi.spyOn(KUBERNETES_ACTIONS, "RemoveNodePoolNodes").mockImplementation(() => {
    throw new Refusal("InvalidNodePoolStatus.Forbidden", "The pool is scaling.");
  });
  onTestFinished(() => remove.mockRestore());
  await act("rollNodes", { all: true, batchSize: 2, wholePool: true });
  expect((await until(({ problem }) => problem)).nodes).toMatchObject(
    Array(2).fill({ stage: "draining", controllers: expect.arrayContaining(["trainer"]) }),
  );
  remove.mockRestore();
  expect(await until()).toMatchObject({ problem: null, failure: null });
});

test.concurrent("a destroy ends a task, although the deployment is made again at once", async () => {
  const { team, deploymentId, act, fault, until, nodes } = await pool();
  await fault("taskHangs");
  await act("removeNode", { nodeId: (await nodes())[0].id });
  await until(({ cloudTaskId }) => cloudTaskId);
  await team.succeed(await team.planDestroy(deploymentId));
  await team.succeed(await team.planEdit(deploymentId));
  expect(await until()).toMatchObject({ state: "stopped", failure: null });
});

test("a roll that runs out of time during a removal still gives the pool its size again", async () => {
  const { team, act, until, nodes } = await pool();
  const slow = vi.spyOn(KUBERNETES_ACTIONS, "DescribeTaskInfo").mockReturnValue({ state: "running" });
  onTestFinished(() => slow.mockRestore());
  await act("rollNodes", { all: true, surge: false, timeoutMinutes: 10 });
  await until(({ cloudTaskId }) => cloudTaskId);
  await team.setClock(addMinutes(new Date(), 15));
  await until(({ failure }) => failure);
  const looks = slow.mock.calls.length;
  await until(({ finished }) => finished || slow.mock.calls.length > looks + 1);

  slow.mockRestore();
  expect((await until()).failure.code).toBe("taskTimedOut");
  expect(await nodes()).toHaveLength(2);
});

test.concurrent("nodes that nobody waited for count against the team's limit", async () => {
  const { team, deploymentId, act } = await deployed("ehpc-cluster", { keyPairName: "lab-key" });
  await api.savePolicy(team.ctx, { nodes: { effect: "block", most: 8 } });
  const { controls } = await openWorkload(team.ctx, await teamDeployment(team.ctx, deploymentId));
  await (await controls.scheduler.orderNodes("comp", {})).place(3);
  expect((await problemOf(act("addNodes", { count: 3 }))).issues).toMatchObject([{ code: "tooManyNodes" }]);
});

test("an addition for which the cloud names no node has failed", async () => {
  const { act, until } = await deployed("ehpc-cluster-v2", { keyPairName: "lab-key" });
  const none = vi.spyOn(EHPC_V2_ACTIONS, "CreateNodes").mockReturnValue({ Success: true });
  onTestFinished(() => none.mockRestore());
  await act("addNodes", { count: 2 });
  expect((await until()).failure).toEqual({ code: "fewerNodes", params: { count: 0, wanted: 2 } });
});

test.concurrent("a stop that names no task is for the roll, and not for a later detachment", async () => {
  const { team, deploymentId, act, fault, nodes } = await deployed("elastigroup-gcp", {}, { cloud: "spot" });
  await fault("taskHangs");
  await act("rollNodes");
  await fault("taskHangs");
  await act("detachNode", { nodeId: (await nodes())[0].id });
  await act("setTaskState", { action: "stop" });
  await nodes();
  expect((await api.getWorkload(team.ctx, deploymentId)).rolls[0].status).toBe("STOPPED");
});

test("the first E-HPC adds nodes like the others, buys no subscription unasked, and reports its task", async () => {
  const sent = spyOnCall(EHPC_ACTIONS, "AddNodes");
  const { team, deploymentId, act, fault, until, nodes, outwait } = await deployed("ehpc-cluster", {
    keyPairName: "lab-key",
    ecsChargeType: "PrePaid",
    periodUnit: "Year",
    period: 1,
    systemDiskSize: 80,
    computeEnableHt: false,
  });
  expect(await problemOf(act("addNodes", { count: 1 }))).toEqual({
    code: "buysSubscription",
    params: { count: 12, unit: "Month" },
  });

  await fault("taskFails");
  await act("addNodes", { count: 1, buySubscription: true });
  expect(sent()).toMatchObject({
    SystemDiskType: "cloud_essd",
    SystemDiskSize: "80",
    SystemDiskLevel: "PL1",
    ComputeEnableHt: "false",
    EcsChargeType: "PrePaid",
    Period: "12",
    PeriodUnit: "Month",
    AutoRenew: "false",
  });
  expect((await until()).failure.params.message).toContain("ECS refused");
  await fault("taskHangs");
  await act("addNodes", { count: 1, buySubscription: true });
  expect((await outwait()).params).toMatchObject({ names: expect.stringMatching(/^T-/) });
  expect((await nodes()).map(({ state }) => state)).toEqual(["up", "up"]);
  expect((await team.deployment(deploymentId)).spec.computeCount).toBe(2);

  const refusal = async (operation, input) => (await problemOf(act(operation, input))).issues;
  expect(await refusal("addClusterUser", { name: "ada", password: "Long-enough-1" })).toMatchObject([
    { path: "name", code: "firstEhpcName" },
  ]);
});

test("where the spec names no disk, as after an import, a new E-HPC node is like one that the cluster has", async () => {
  const sent = spyOnCall(EHPC_ACTIONS, "AddNodes");
  const { team, deploymentId } = await deployed("ehpc-cluster", {
    keyPairName: "lab-key",
    systemDiskSize: 70,
    computeEnableHt: false,
  });
  const { controls } = await openWorkload(team.ctx, await teamDeployment(team.ctx, deploymentId));
  await (await controls.scheduler.orderNodes("comp", {})).place(1);
  expect(sent()).toMatchObject({
    SystemDiskType: "cloud_essd",
    SystemDiskSize: "70",
    ComputeEnableHt: "false",
  });
});

test("the current E-HPC adds nodes with the queue's settings, and follows them without holding up the next call", async () => {
  const sent = spyOnCall(EHPC_V2_ACTIONS, "CreateNodes");
  const { team, deploymentId, act, fault, until, nodes, outwait } = await deployed("ehpc-cluster-v2", {
    keyPairName: "lab-key",
  });
  const [queue] = (await team.deployment(deploymentId)).spec.queues;
  await team.succeed(
    await team.planEdit(deploymentId, {
      queues: [{ ...queue, interConnect: "eRDMA", hostnamePrefix: "mpi" }],
    }),
  );

  await fault("taskHangs");
  await act("addNodes", { count: 1 });
  expect(sent()).toMatchObject({
    HPCInterConnect: "eRDMA",
    HostnamePrefix: "mpi",
    RamRole: "AliyunECSInstanceForEHPCRole",
  });
  const hung = await until(({ deadline }) => deadline);
  await act("addNodes", { count: 1 });
  expect((await until()).failure).toBeNull();
  expect((await nodes()).map(({ state }) => state)).toEqual(["up", "up"]);
  expect(idsOf((await api.getWorkload(team.ctx, deploymentId)).tasks)).toEqual([hung.id]);
  await act("setTaskState", { action: "abandon", taskId: hung.id });

  const [{ id: nodeId, name }] = await nodes();
  await fault("taskHangs");
  await act("removeNode", { nodeId });
  expect((await outwait()).params.names).toBe(name);

  await act("addClusterUser", { name: "ada", password: "Long-enough-1" });
  expect(await act("submitJob", { name: "a_1", script: "ls", user: "ada" })).toEqual({ number: "1" });
});

test.concurrent.for(["elastigroup-aws", "elastigroup-gcp", "elastigroup-azure"])(
  "a roll and a detachment of %s are followed, and the roll is stopped where Spot can",
  async (blueprintId) => {
    const { team, deploymentId, act, fault, until, nodes, outwait } = await deployed(
      blueprintId,
      LIVES[blueprintId].values,
      { cloud: "spot" },
    );
    await fault("taskFails");
    await act("rollNodes");
    expect((await until()).failure).toMatchObject({ code: "cloudTaskFailed", params: { message: "FAILED" } });

    await fault("taskHangs");
    await act("rollNodes");
    if (blueprintId === "elastigroup-azure") {
      expect((await problemOf(act("setTaskState", { action: "stop" }))).code).toBe("cannotStopRoll");
      await act("setTaskState", { action: "abandon" });
      expect((await problemOf(act("rollNodes", { graceSeconds: 299 }))).issues).toEqual([
        { path: "graceSeconds", code: "minValue", params: { limit: 300 } },
      ]);
    } else {
      await act("setTaskState", { action: "stop" });
      expect((await until()).failure).toBeNull();
      await nodes();
      expect((await api.getWorkload(team.ctx, deploymentId)).rolls[0].status).toBe("STOPPED");
    }

    const [{ id: nodeId, name }] = await nodes();
    await fault("taskHangs");
    await act("detachNode", { nodeId });
    expect((await outwait()).params.names).toBe(name);
  },
);

test.concurrent(
  "an instance that cannot stop its charges can still be stopped, and stays in the burn rate",
  async () => {
    const { team, deploymentId, act, fault, until, nodes, outwait } = await deployed(
      "volcengine-ecs",
      { keyPairName: "lab-key", instanceType: "ecs.gni2.3xlarge", instanceCount: 1 },
      { cloud: "volcengine" },
    );
    const hourly = async () =>
      (await team.collect("volcengine").then(() => api.getFleet(team.ctx, { deploymentId }))).hourly;
    const [before, [{ id: nodeId, name }]] = [await hourly(), await nodes()];
    expect((await problemOf(act("powerNode", { nodeId, action: "stop" }))).params.code).toBe(
      "InvalidStoppedMode",
    );
    await act("powerNode", { nodeId, action: "stop", keepCharging: true });
    expect((await until()).failure).toBeNull();
    expect(await nodes()).toMatchObject([{ state: "stopped", keepsCharging: true }]);
    expect(await hourly()).toBe(before);

    await fault("taskHangs");
    await act("powerNode", { nodeId, action: "start" });
    expect((await outwait()).params.names).toBe(name);
  },
);
