import { clamp } from "es-toolkit";
import type { WorkerNode } from "@/lib/clouds/controls";
import type { Context } from "@/lib/identity/core/context";
import { AppError, invalid } from "@/lib/platform/errors";
import { collectWorkload } from "../collection/collect-workload";
import type { NodeRequest } from "../core/node-requests";
import {
  nodeAmong,
  nodeOf,
  type OpenWorkload,
  requireKind,
  requireNoApply,
  supported,
} from "../store/open-workload";
import { requirePodConsent } from "../tasks/drain-options";
import { nodesOf } from "./list-nodes";
import { type NodeAction, requireAtRest, resizingBy } from "./node-action";

/** A batch of an Elastigroup's roll may take this long beyond its grace period. */
const BATCH_MINUTES = 30;

/** The cloud keeps billing a subscription that has left its pool, and an attached instance is not Slipway's to release. */
function requireReplaceable({ blueprint, revision }: OpenWorkload, nodes: WorkerNode[]): void {
  if (blueprint.scalable(revision.spec).length === 0 || nodes.some(({ prepaid }) => prepaid))
    throw new AppError("notReplaceable");
}

export async function removal(
  ctx: Context,
  workload: OpenWorkload,
  { kind: _kind, nodeId, endJobs, ...options }: NodeRequest & { kind: "remove" },
): Promise<NodeAction> {
  requireKind(workload, "jobs", "pods");
  const { scheduler } = workload.controls;
  const nodes = await workload.controls.nodes();
  const node = nodeAmong(nodes, nodeId);
  if (!scheduler) {
    requireReplaceable(workload, [node]);
    await requirePodConsent(workload, [node], options);
  }
  const jobs = ((await scheduler?.openJobs()) ?? []).filter(({ hosts }) => hosts.includes(node.name));
  const resizing = await resizingBy(ctx, workload, nodes.length, -1);
  const size = resizing?.size;

  return {
    audit: ["node.remove", { node: node.name, endJobs, ...(!scheduler && options) }],
    summary: { count: 1, name: node.name, jobs: jobs.map(({ number }) => number) },
    // A pool's node is drained first, so its task makes the call.
    call: scheduler && { kind: "removeNode", nodeId: node.id },
    task: scheduler
      ? { kind: resizing ? "resize" : "release", size, nodes: [node] }
      : { kind: "remove", size, nodes: [node], ...options },
    async describe(ctx, deployment) {
      await requireAtRest(ctx, workload, deployment);
      const ends = { jobs, agreed: endJobs, onNode: true };
      return { ...(await resizing?.describe(ctx, deployment)), deletes: "machines", ends };
    },
  };
}

export async function roll(
  ctx: Context,
  workload: OpenWorkload,
  { kind: _kind, batchSize, all, graceSeconds, ...options }: NodeRequest & { kind: "roll" },
): Promise<NodeAction> {
  requireKind(workload, "group", "pods");
  const { group } = workload.controls;
  await collectWorkload(ctx, workload.deployment.id);
  const seen = await nodesOf(ctx.db, workload.deployment);
  const nodes = seen.filter(({ outdated }) => group || all || outdated.length > 0);
  if (nodes.length === 0) throw new AppError("nothingToRoll");
  requireReplaceable(workload, nodes);
  const details = { count: nodes.length, batchSize };
  const described: Pick<NodeAction, "summary" | "describe"> = {
    summary: { count: nodes.length, jobs: [] },
    async describe(ctx, deployment) {
      await requireAtRest(ctx, workload, deployment);
      return { deletes: "nodesToReplace" };
    },
  };

  if (!group) {
    await requirePodConsent(workload, nodes, options);
    const size = seen.filter(({ state }) => state === "up").length;
    return {
      ...described,
      audit: ["node.roll", { ...details, ...options }],
      task: { kind: "roll", batchSize, size, nodes, ...options },
    };
  }
  const limit = group.minGraceSeconds;
  if (graceSeconds < limit) throw invalid([{ path: "graceSeconds", code: "minValue", params: { limit } }]);
  const batchPercent = clamp(Math.floor((100 * batchSize) / nodes.length), 1, 100);
  const timeoutMinutes = Math.ceil(100 / batchPercent) * (Math.ceil(graceSeconds / 60) + BATCH_MINUTES);
  return {
    ...described,
    audit: ["node.roll", details],
    call: { kind: "roll", batchPercent, graceSeconds, nodeIds: nodes.map(({ id }) => id) },
    task: { kind: "groupRoll", timeoutMinutes },
  };
}

export async function detachment(
  workload: OpenWorkload,
  { nodeId, terminate }: NodeRequest & { kind: "detach" },
): Promise<NodeAction> {
  supported(workload.controls.group);
  const node = await nodeOf(workload, nodeId);
  return {
    audit: ["node.detach", { node: node.id, terminate }],
    summary: { count: 1, name: node.name, jobs: [] },
    call: { kind: "detach", nodeId: node.id, terminate },
    task: { kind: "detach", nodes: [node] },
    async describe({ db }, deployment) {
      await requireNoApply(db, deployment.id);
      return { deletes: "nodesToReplace" };
    },
  };
}
