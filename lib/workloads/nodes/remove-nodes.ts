import type { WorkerNode } from "@/lib/clouds/controls";
import type { Context } from "@/lib/identity/core/context";
import { AppError } from "@/lib/platform/errors";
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
import { type NodeAction, requireAtRest, resizingBy } from "./node-action";

/** The cloud keeps billing a subscription that has left its pool, and an attached instance is not Slipway's to release. */
export function isReplaceable({ blueprint, revision }: OpenWorkload, nodes: WorkerNode[]): boolean {
  return blueprint.scalable(revision.spec).length > 0 && !nodes.some(({ prepaid }) => prepaid);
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
    if (!isReplaceable(workload, [node])) throw new AppError("notReplaceable");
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
