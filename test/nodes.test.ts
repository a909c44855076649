import { addHours, addMinutes } from "date-fns";
import { expect, onTestFinished, test, vi } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { collectAccount } from "@/lib/monitoring/collection/collect-account";
import { dayOf, shiftDay, startOf } from "@/lib/platform/calendar";
import { total } from "@/lib/platform/money";
import { KUBERNETES_ACTIONS } from "@/lib/sandbox/alibaba/kubernetes-actions";
import { advanceTask } from "@/lib/workloads/execution/advance-task";
import { startApiServer } from "./support/api-server";
import { LIVES } from "./support/lives";
import { LACKS_API_SERVER } from "./support/needs";
import { actionsOf, problemOf, useSlipwayWithSandboxEngine } from "./support/slipway";

const slipway = useSlipwayWithSandboxEngine();
const idsOf = (nodes) => nodes.map(({ id }) => id);

async function poolIn(team, clusterId) {
  return team.deploy("ack-node-pool", "pool", {
    clusterId,
    keyName: "lab-key",
    desiredSize: 2,
    instanceTypes: ["ecs.g7.xlarge"],
  });
}

/** For the rest of the test, the Sandbox's kubeconfigs lead to a real API server. */
async function useApiServer() {
  const server = await startApiServer();
  const issued = vi
    .spyOn(KUBERNETES_ACTIONS, "DescribeClusterUserKubeconfig")
    .mockReturnValue({ config: server.kubeconfig });
  onTestFinished(() => (issued.mockRestore(), server.stop()));
  return server;
}

test.skipIf(LACKS_API_SERVER)(
  "a roll waits for a real API server's disruption budget, and goes on after a pause and a restart",
  async () => {
    const server = await useApiServer();
    const team = await slipway.newTeam();
    const { id: deploymentId } = await poolIn(team, (await team.options("ackClusters"))[0].value);
    const old = await team.nodes(deploymentId);

    const namespace = "default";
    for (const [index, { name }] of old.entries()) {
      const status = {
        capacity: { cpu: "4", memory: "16Gi" },
        conditions: [{ type: "Ready", status: "True" }],
      };
      await server.core.createNode({ body: { metadata: { name }, status } });
      const owner = { apiVersion: "apps/v1", kind: "DaemonSet", name: "agent", uid: "1", controller: true };
      for (const metadata of [
        {
          name: `app-${index}`,
          labels: { app: `app-${index}` },
          ownerReferences: [{ ...owner, kind: "ReplicaSet" }],
        },
        { name: `agent-${index}`, ownerReferences: [owner] },
      ]) {
        const containers = [
          { name: "main", image: "none", resources: { requests: { cpu: "500m", memory: "1.5Gi" } } },
        ];
        const pod = await server.core.createNamespacedPod({
          namespace,
          body: { metadata, spec: { nodeName: name, containers, terminationGracePeriodSeconds: 0 } },
        });
        const running = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
        await server.core.replaceNamespacedPodStatus({
          namespace,
          name: metadata.name,
          body: { ...pod, status: running },
        });
      }
    }
    await server.policy.createNamespacedPodDisruptionBudget({
      namespace,
      body: {
        metadata: { name: "budget" },
        spec: { minAvailable: 1, selector: { matchLabels: { app: "app-0" } } },
      },
    });
    // The controller that counts healthy pods is not running.
    async function allow(disruptionsAllowed) {
      const budget = await server.policy.readNamespacedPodDisruptionBudget({ namespace, name: "budget" });
      const status = {
        disruptionsAllowed,
        currentHealthy: 1 + disruptionsAllowed,
        desiredHealthy: 1,
        expectedPods: 2,
        observedGeneration: 1,
      };
      await server.policy.replaceNamespacedPodDisruptionBudgetStatus({
        namespace,
        name: "budget",
        body: { ...budget, status },
      });
    }
    await allow(0);

    expect((await team.nodes(deploymentId))[0].kubernetes).toMatchObject({
      ready: true,
      pods: 2,
      requested: { cpu: 1, memory: 3 },
      allocatable: { cpu: 4, memory: 16 },
      shares: { default: 0.25 },
    });
    await api.rollNodes(team.ctx, { deploymentId, all: true });
    expect((await team.taskUntil(deploymentId, ({ nodes }) => nodes[0].refused)).nodes).toMatchObject([
      { stage: "draining", refused: ["default/app-0"] },
      { stage: "waiting" },
    ]);
    // The first node's replacement runs already. No kubelet has registered it.
    const surged = await team.nodes(deploymentId);
    expect(surged).toHaveLength(3);
    expect(old.map(({ id }) => surged.find((node) => node.id === id).kubernetes.cordoned)).toEqual([
      true,
      false,
    ]);
    expect((await problemOf(api.drainNode(team.ctx, { deploymentId, nodeId: old[1].id }))).code).toBe(
      "taskInProgress",
    );

    await api.setTaskState(team.ctx, { deploymentId, action: "pause" });
    await slipway.services.stop();
    await allow(1);
    await slipway.start();
    await advanceTask(team.ctx, deploymentId);
    expect(idsOf(await team.nodes(deploymentId))).toEqual(idsOf(surged));

    await api.setTaskState(team.ctx, { deploymentId, action: "resume" });
    await team.taskUntil(deploymentId);
    const rolled = idsOf(await team.nodes(deploymentId));
    expect(new Set([...rolled, ...idsOf(old)]).size).toBe(4);
    expect(
      (await server.core.listNamespacedPod({ namespace })).items.map(({ metadata }) => metadata.name),
    ).toEqual(["agent-0", "agent-1"]);
    expect(actionsOf(await team.planRefreshed(deploymentId))).toEqual({});
  },
);

test.skipIf(LACKS_API_SERVER)(
  "a drain goes past a pod that cannot be evicted, names those that stay, and does not wait on a dead node",
  async () => {
    const server = await useApiServer();
    const team = await slipway.newTeam();
    const { id: deploymentId } = await poolIn(team, (await team.options("ackClusters"))[0].value);
    const [{ id: nodeId, name: nodeName }] = await team.nodes(deploymentId);
    const namespace = "default";
    const statusOf = (ready) => ({ conditions: [{ type: "Ready", status: ready }] });
    await server.core.createNode({ body: { metadata: { name: nodeName }, status: statusOf("True") } });
    // With no kubelet to end it, a pod that has a grace period stays terminating.
    for (const [name, terminationGracePeriodSeconds] of [
      ["contested", 0],
      ["lingering", 1],
      ["willing", 0],
    ]) {
      const ownerReferences = [
        { apiVersion: "apps/v1", kind: "ReplicaSet", name, uid: name, controller: true },
      ];
      const pod = await server.core.createNamespacedPod({
        namespace,
        body: {
          metadata: { name, ownerReferences, labels: { name } },
          spec: { nodeName, terminationGracePeriodSeconds, containers: [{ name, image: "none" }] },
        },
      });
      await server.core.replaceNamespacedPodStatus({
        namespace,
        name,
        body: { ...pod, status: { phase: "Running", ...statusOf("True") } },
      });
    }
    // The API server answers with an error for a pod that has two budgets.
    const budgets = ["one", "other"];
    for (const name of budgets)
      await server.policy.createNamespacedPodDisruptionBudget({
        namespace,
        body: {
          metadata: { name },
          spec: { minAvailable: 0, selector: { matchLabels: { name: "contested" } } },
        },
      });

    await api.drainNode(team.ctx, { deploymentId, nodeId });
    expect(await team.taskUntil(deploymentId, ({ nodes }) => nodes[0].terminating?.length)).toMatchObject({
      nodes: [{ terminating: ["default/lingering"] }],
      problem: { params: { message: expect.stringMatching(/^default\/contested: .*more than one/) } },
    });

    for (const name of budgets) await server.policy.deleteNamespacedPodDisruptionBudget({ namespace, name });
    await team.setClock(addMinutes(new Date(), 5));
    await advanceTask(team.ctx, deploymentId);
    expect(await team.taskUntil(deploymentId, ({ problem }) => !problem)).toMatchObject({ finished: false });
    const node = await server.core.readNode({ name: nodeName });
    await server.core.replaceNodeStatus({ name: nodeName, body: { ...node, status: statusOf("Unknown") } });
    expect((await team.taskUntil(deploymentId)).failure).toBeNull();
  },
);

test.concurrent("a cluster is upgraded, then its pool, whose bill is split by namespace", async () => {
  const team = await slipway.newTeam();
  const start = startOf(shiftDay(dayOf(new Date()), -2));
  await team.setClock(start);
  const cluster = await team.deploy("ack-cluster", "cluster", { version: "1.33.3-aliyun.1" });
  const { id: deploymentId, account } = await poolIn(team, cluster.outputs.clusterId);
  await team.nodes(deploymentId);
  await team.setClock(addHours(start, 30));
  await team.nodes(deploymentId);
  await team.setClock(undefined);
  await team.nodes(deploymentId);
  await collectAccount(team.ctx, account.id);
  const rows = await api.getUsage(team.ctx, { deploymentId });
  const { billed } = await api.getCosts(team.ctx, {
    deploymentId,
    from: dayOf(start),
    to: shiftDay(dayOf(start), 1),
  });
  expect(total(rows.map(({ amount }) => amount))).toBe(billed);
  // A trainer asks for 2.2 of the 3.9 cores that a node has to give.
  expect([rows[0].label, rows.at(-1).kind]).toEqual(["training", "idle"]);
  expect(rows[0].amount / billed).toBeCloseTo(2.2 / 3.9, 3);

  const [ofPool, ofCluster] = await Promise.all(
    [deploymentId, cluster.id].map((id) => api.getUsage(team.ctx, { deploymentId: id })),
  );
  const namespaces = (all) => all.filter(({ kind }) => kind === "namespace");
  expect(namespaces(ofPool)).not.toEqual([]);
  expect(namespaces(ofCluster)).toEqual(namespaces(ofPool));

  const poolsOf = () => team.nodes(cluster.id).then(() => api.getWorkload(team.ctx, cluster.id));
  const [version] = (await poolsOf()).upgrades;
  await team.succeed(await team.planEdit(cluster.id, { version }));
  expect(await poolsOf()).toMatchObject({
    version,
    pools: [{ deploymentId, versions: ["1.33.3-aliyun.1"] }],
  });
  await team.succeed(await team.planEdit(deploymentId, { instanceTypes: ["ecs.g8i.xlarge"] }));
  expect((await team.nodes(deploymentId)).map(({ outdated }) => outdated)).toEqual(
    Array(2).fill(["version", "spec"]),
  );

  await api.rollNodes(team.ctx, { deploymentId, batchSize: 2, wholePool: true });
  await team.taskUntil(deploymentId);
  const nodes = await team.nodes(deploymentId);
  expect(nodes).toMatchObject(
    Array(2).fill({ instanceType: "ecs.g8i.xlarge", outdated: [], kubernetes: { version } }),
  );

  await api.drainNode(team.ctx, { deploymentId, nodeId: nodes[0].id });
  await team.taskUntil(deploymentId);
  expect((await team.nodes(deploymentId))[0].kubernetes).toMatchObject({ cordoned: true, pods: 1 });
  await api.removeNode(team.ctx, { deploymentId, nodeId: nodes[0].id });
  await team.taskUntil(deploymentId);
  await team.latestRun(deploymentId);
  expect((await team.deployment(deploymentId)).spec.desiredSize).toBe(1);
  expect(actionsOf(await team.planRefreshed(deploymentId))).toEqual({});

  await team.fault("noRoute");
  expect(await team.nodes(deploymentId)).toEqual([
    expect.not.objectContaining({ kubernetes: expect.anything() }),
  ]);
  expect((await api.getWorkload(team.ctx, deploymentId)).apiServerProblem.params.code).toBe(
    "ApiServerUnreachable",
  );
});

test.concurrent.for(["elastigroup-aws", "elastigroup-gcp", "elastigroup-azure"])(
  "%s is rolled and gives up an instance, and neither counts as an interruption",
  async (blueprintId) => {
    const team = await slipway.newTeam();
    const { id: deploymentId } = await team.deploy(blueprintId, "group", LIVES[blueprintId].values);
    const look = () =>
      team
        .collect("spot")
        .then(() => team.nodes(deploymentId))
        .then(idsOf);
    const first = await look();
    await api.rollNodes(team.ctx, { deploymentId });
    const second = await look();
    await api.detachNode(team.ctx, { deploymentId, nodeId: second[0] });
    const third = await look();

    expect(third).toHaveLength(first.length);
    expect(new Set([...first, ...second, ...third]).size).toBe(2 * first.length + 1);
    expect((await api.getWorkload(team.ctx, deploymentId)).rolls).toHaveLength(1);
    expect(await team.notices()).toEqual([]);
  },
);

test.concurrent(
  "a stopped Volcengine instance leaves the burn rate and the target, and comes back",
  async () => {
    const team = await slipway.newTeam();
    const { id: deploymentId } = await team.deploy("volcengine-ecs", "lab", {
      keyPairName: "lab-key",
      instanceCount: 2,
      spotStrategy: "SpotAsPriceGo",
    });
    const fleet = () => team.collect("volcengine").then(() => api.getFleet(team.ctx, { deploymentId }));
    const before = await fleet();
    const [{ id: nodeId, hourly }] = await team.nodes(deploymentId);

    await api.powerNode(team.ctx, { deploymentId, nodeId, action: "stop" });
    expect(await fleet()).toMatchObject({
      wanted: 1,
      running: 1,
      rates: [{ hourly: expect.toSatisfy((now) => Math.abs(before.rates[0].hourly - hourly - now) < 0.02) }],
    });
    expect((await team.nodes(deploymentId))[0].state).toBe("stopped");
    expect(
      (await problemOf(api.powerNode(team.ctx, { deploymentId, nodeId, action: "reboot" }))).params.code,
    ).toBe("InvalidInstanceStatus");
    expect(actionsOf(await team.planRefreshed(deploymentId))).toEqual({});
    await api.powerNode(team.ctx, { deploymentId, nodeId, action: "start" });
    expect(await fleet()).toMatchObject({ wanted: 2, running: 2 });
  },
);
