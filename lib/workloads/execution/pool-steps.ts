import { partition, union } from "es-toolkit";
import { hasCloudCode } from "@/lib/clouds/calls";
import type { WorkerNode } from "@/lib/clouds/controls";
import { ifRefused, type Problem } from "@/lib/platform/errors";
import { nameList } from "../core/name-list";
import { supported } from "../store/open-workload";
import type { TaskNode } from "../tables";
import { riskProblem } from "../tasks/drain-options";
import { sizeOf } from "../tasks/spec-size";
import { askCloud, type Progress, type Step, toStage } from "./step";
import { addReplacements, giveBackSurge, restoreSize } from "./surge-steps";

// These steps drain, remove or roll. ACK takes one change to a pool at a time, so a batch goes through each stage
// together. Each step is safe to repeat, in case what it did was never stored.

function inCloud({ present }: Step, { id }: TaskNode): WorkerNode | undefined {
  return present.find((one) => one.id === id);
}

async function cordon(step: Step, node: TaskNode, cordoned: boolean): Promise<void> {
  await supported(step.workload.controls.kubernetes)
    .cordon(node.name, cordoned)
    .catch((error) => {
      // A node that never joined the cluster has nothing to cordon.
      if (!hasCloudCode(error, "ApiServer404") || inCloud(step, node)?.state === "up") throw error;
    });
}

/** Nodes that a surge added and that cannot be released go back into service, and the task says so. */
async function keepExtra(step: Step, batch: TaskNode[]): Promise<Progress> {
  for (const node of batch) if (inCloud(step, node)) await cordon(step, node, false);
  const left: Problem = {
    code: "extraNodesLeft",
    params: { names: nameList(batch.map(({ name }) => name)) },
  };
  return {
    cloudTaskId: null,
    nodes: toStage(batch, "done"),
    [step.task.failure ? "problem" : "failure"]: left,
  };
}

async function drain(step: Step, batch: TaskNode[]): Promise<Progress> {
  const { task, workload, now } = step;
  const { kubernetes, pool } = workload.controls;
  const next = task.kind === "drain" ? "done" : "removing";
  const [leaving, staying] = partition(batch, (node) => {
    const state = inCloud(step, node)?.state;
    return !state || (state === "stopping" && !task.failure);
  });
  if (task.state === "paused") return {};
  const isExtra = batch.some(({ extra }) => extra);
  if (isExtra && task.deadline && task.deadline < now) return keepExtra(step, batch);
  const goesOn = task.state === "running" || isExtra;
  for (const node of staying) await cordon(step, node, goesOn);
  if (!goesOn) return { nodes: [...toStage(staying, "done"), ...toStage(leaving, next)] };

  const evictions = await Promise.all(
    staying.map(async (node) => ({ node, ...(await supported(kubernetes).evict(node.name, task, now)) })),
  );
  const nodes = evictions.map(({ node, refused, terminating, controllers }) => ({
    ...node,
    refused: refused.length > 0 ? refused : undefined,
    terminating: terminating.length > 0 ? terminating : undefined,
    controllers: union(node.controllers ?? [], controllers),
  }));
  if (evictions.some(({ left }) => left > 0))
    return {
      nodes,
      problem: evictions.find(({ problem }) => problem)?.problem,
      failure: riskProblem(evictions.map(({ atRisk }) => atRisk)),
    };
  const drained = toStage([...nodes, ...leaving], next);
  if (next === "done" || staying.length === 0) return { nodes: drained };
  return (
    supported(pool)
      .remove(staying.map(({ id }) => id))
      .then((cloudTaskId): Progress => ({ nodes: drained, cloudTaskId }))
      // The pods are gone by the next try, so their controllers must be kept now.
      .catch(ifRefused((problem) => ({ nodes, problem })))
  );
}

/** A removal cannot be taken back, so even a stopped roll sees it through and gives the pool its size again. */
async function awaitRemoval(step: Step, batch: TaskNode[]): Promise<Progress> {
  const { task, workload } = step;
  const { running, failure } = await askCloud(step);
  const staying = batch.filter((node) => inCloud(step, node));
  if (failure && batch.some(({ extra }) => extra)) return keepExtra(step, batch);
  // The nodes go back to `draining`, so that they are uncordoned as the task winds down.
  if (failure) return { failure, cloudTaskId: null, nodes: toStage(staying, "draining") };
  if (running || staying.length > 0) return {};
  if (task.kind !== "roll") return { cloudTaskId: null, nodes: toStage(batch, "done") };
  // ACK lowers the desired size when it removes a node, so set it again. An autoscaling pool has none, but a surge moved its limits.
  const cloudTaskId = task.surge || sizeOf(workload) !== undefined ? await restoreSize(step) : undefined;
  return { cloudTaskId: cloudTaskId ?? null, nodes: toStage(batch, "replacing") };
}

/** An autoscaler adds nodes only for pods without room, so its pool is whole once the evicted pods run. */
async function awaitReplacement(step: Step, batch: TaskNode[]): Promise<Progress> {
  const { task, workload, present } = step;
  const done = { cloudTaskId: null, nodes: toStage(batch, "done") };
  if (task.state === "stopped") return done;
  const { running, failure } = await askCloud(step);
  if (running || failure) return { failure };

  const ready = present.filter(({ state }) => state === "up").length;
  if (ready < workload.plan.wanted) return {};
  if (sizeOf(workload) !== undefined || ready >= (task.size ?? Infinity)) return done;
  const kubernetes = supported(workload.controls.kubernetes);
  const nodes = await Promise.all(
    batch.map(async (node) => ({ ...node, pending: await kubernetes.pendingPods(node.controllers ?? []) })),
  );
  return nodes.some(({ pending }) => pending.length > 0) ? { nodes } : done;
}

/** This step touches no node, so that a batch is on record before any of it is cordoned. */
function startBatch(step: Step, waiting: TaskNode[]): Progress {
  const { state, batchSize, surge } = step.task;
  if (state === "paused") return {};
  const [left, dropped] = partition(waiting, (node) => state === "running" && Boolean(inCloud(step, node)));
  const nodes = [
    ...toStage(left.slice(0, batchSize), surge ? "adding" : "draining"),
    ...toStage(dropped, "done"),
  ];
  return { nodes, ...(surge && { size: step.present.length }) };
}

/** The first stage that has a node takes the step. Each returns only the nodes that it has changed. */
const STAGES = [
  ["removing", awaitRemoval],
  ["draining", drain],
  ["adding", addReplacements],
  ["replacing", awaitReplacement],
  ["waiting", startBatch],
] as const;

export async function stepPoolTask(step: Step): Promise<Progress> {
  const { nodes } = step.task;
  for (const [stage, advance] of STAGES) {
    const batch = nodes.filter((node) => node.stage === stage);
    if (batch.length === 0) continue;
    const progress = await advance(step, batch);
    return {
      ...progress,
      nodes: nodes.map((node) => progress.nodes?.find(({ id }) => id === node.id) ?? node),
    };
  }
  return step.task.surge && step.task.state === "stopped" ? giveBackSurge(step) : { over: true };
}
