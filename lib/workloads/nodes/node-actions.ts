import { clamp } from "es-toolkit";
import * as z from "zod";
import { POWER_ACTIONS, type WorkerNode } from "@/lib/clouds/controls";
import type { AuditAction } from "@/lib/identity/core/audit-actions";
import type { Context } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { AppError, invalid } from "@/lib/platform/errors";
import { typedNumber, TypedText } from "@/lib/platform/input";
import type { JsonObject } from "@/lib/platform/json";
import { collectWorkload } from "../collection/collect-workload";
import {
  audited,
  dismiss,
  nodeOf,
  type OpenWorkload,
  queueNamed,
  requireNoApply,
  supported,
  workloadToChange,
} from "../store/open-workload";
import { requireAllowedSize, sizeOf } from "../tasks/spec-size";
import { requireNoTask, startTask } from "../tasks/tasks";
import { nodesOf } from "./list-nodes";

const OfNode = z.object({ deploymentId: z.string(), nodeId: z.string().max(200) });

/** The cloud keeps billing a subscription that has left its pool, and an attached instance is not Slipway's to release. */
function requireReplaceable({ blueprint, revision }: OpenWorkload, nodes: WorkerNode[]): void {
  if (blueprint.scalable(revision.spec).length === 0 || nodes.some(({ prepaid }) => prepaid))
    throw new AppError("notReplaceable");
}

/** Where the spec counts the nodes, a task waits for the new count and puts it there. */
async function resized(
  ctx: Context,
  workload: OpenWorkload,
  by: number,
  action: AuditAction,
  details: JsonObject,
  change: () => Promise<void>,
): Promise<void> {
  const { id } = workload.deployment;
  await requireNoTask(ctx.db, id);
  const size = sizeOf(workload);
  if (size !== undefined) await requireAllowedSize(ctx, workload, size + by);
  await audited(ctx, workload, action, details, async () => {
    const before = (await workload.controls.nodes()).length;
    await change();
    if (size !== undefined) await startTask(ctx, id, { kind: "resize", size: before + by });
  });
}

export const addNodes = operation({
  route: "POST /deployments/{deploymentId}/nodes",
  summary: "Add nodes to a queue",
  permission: "deploy",
  input: z.object({
    deploymentId: z.string(),
    queue: TypedText.max(100).optional(),
    count: typedNumber(z.int().min(1).max(99)),
  }),
  async run(ctx, { deploymentId, count, ...request }): Promise<void> {
    const workload = await workloadToChange(ctx, deploymentId);
    const scheduler = supported(workload.controls.scheduler);
    const { name: queue, most = Infinity } = await queueNamed(scheduler, request.queue);
    // The queue's maximum is what its plan was priced and judged at.
    const room = Math.max(
      0,
      most - (await workload.controls.nodes()).filter(({ group }) => group === queue).length,
    );
    if (count > room) throw invalid([{ path: "count", code: "queueFull", params: { room, most } }]);
    await resized(ctx, workload, count, "node.add", { queue, count }, () => scheduler.addNodes(queue, count));
  },
});

export const removeNode = operation({
  route: "POST /deployments/{deploymentId}/nodes/{nodeId}/remove",
  summary: "Release a node. A pool's is drained first",
  permission: "deploy",
  input: OfNode.extend({ endJobs: z.boolean().default(false).describe("Agrees that its running jobs end") }),
  async run(ctx, { deploymentId, nodeId, endJobs }): Promise<void> {
    const workload = await workloadToChange(ctx, deploymentId);
    const {
      deployment,
      controls: { scheduler, pool },
    } = workload;
    supported(scheduler ?? pool);
    const node = await nodeOf(workload, nodeId);
    const details = { node: node.name, endJobs };

    if (!scheduler) {
      requireReplaceable(workload, [node]);
      await requireNoTask(ctx.db, deployment.id);
      return audited(ctx, workload, "node.remove", details, () =>
        startTask(ctx, deployment.id, { kind: "remove" }, [node]),
      );
    }
    const jobs = (await scheduler.openJobs()).filter(({ hosts }) => hosts.includes(node.name));
    if (jobs.length > 0 && !endJobs)
      throw new AppError("nodeBusy", {
        params: { jobs: jobs.map(({ number, name, user }) => `${number} ${name} (${user})`).join(", ") },
      });
    await resized(ctx, workload, -1, "node.remove", details, () => scheduler.removeNode(node.id));
  },
});

export const cordonNode = operation({
  route: "PUT /deployments/{deploymentId}/nodes/{nodeId}/cordon",
  summary: "Keep new pods off a node, or let them on again",
  permission: "deploy",
  input: OfNode.extend({ cordoned: z.boolean() }),
  async run(ctx, { deploymentId, nodeId, cordoned }): Promise<void> {
    const workload = await workloadToChange(ctx, deploymentId);
    const kubernetes = supported(workload.controls.pool && workload.controls.kubernetes);
    const { name } = await nodeOf(workload, nodeId);
    await audited(ctx, workload, "node.cordon", { node: name, cordoned }, () =>
      kubernetes.cordon(name, cordoned),
    );
  },
});

export const drainNode = operation({
  route: "POST /deployments/{deploymentId}/nodes/{nodeId}/drain",
  summary: "Cordon a node and evict its pods",
  permission: "deploy",
  input: OfNode,
  async run(ctx, { deploymentId, nodeId }): Promise<void> {
    const workload = await workloadToChange(ctx, deploymentId);
    supported(workload.controls.pool);
    const node = await nodeOf(workload, nodeId);
    await requireNoTask(ctx.db, workload.deployment.id);
    await audited(ctx, workload, "node.drain", { node: node.name }, () =>
      startTask(ctx, workload.deployment.id, { kind: "drain" }, [node]),
    );
  },
});

export const rollNodes = operation({
  route: "POST /deployments/{deploymentId}/roll",
  summary: "Replace the nodes of a pool or Elastigroup in batches",
  permission: "deploy",
  input: z.object({
    deploymentId: z.string(),
    batchSize: typedNumber(z.int().min(1).max(1000)).default(1),
    all: z.boolean().default(false).describe("For a pool: also the nodes that are up to date"),
    graceSeconds: typedNumber(z.int().min(1).max(86_400))
      .default(300)
      .describe("For an Elastigroup: how long a new instance has to become healthy"),
  }),
  async run(ctx, { deploymentId, batchSize, all, graceSeconds }): Promise<void> {
    const workload = await workloadToChange(ctx, deploymentId);
    const {
      deployment: { id },
      controls: { group, pool },
    } = workload;
    supported(group ?? pool);
    await requireNoTask(ctx.db, id);
    await collectWorkload(ctx, id);
    const nodes = (await nodesOf(ctx.db, id)).filter(({ outdated }) => group || all || outdated.length > 0);
    if (nodes.length === 0) throw new AppError("nothingToRoll");
    requireReplaceable(workload, nodes);

    await audited(ctx, workload, "node.roll", { count: nodes.length, batchSize }, async () => {
      if (!group) return startTask(ctx, id, { kind: "roll", batchSize }, nodes);
      await group.roll({
        batchPercent: clamp(Math.floor((100 * batchSize) / nodes.length), 1, 100),
        graceSeconds,
      });
      await dismiss(
        ctx.db,
        id,
        nodes.map((node) => node.id),
      );
    });
  },
});

export const detachNode = operation({
  route: "POST /deployments/{deploymentId}/nodes/{nodeId}/detach",
  summary: "Take an instance out of its Elastigroup, which starts another",
  permission: "deploy",
  input: OfNode.extend({ terminate: z.boolean().default(true) }),
  async run(ctx, { deploymentId, nodeId, terminate }): Promise<void> {
    const workload = await workloadToChange(ctx, deploymentId);
    const group = supported(workload.controls.group);
    const { id } = await nodeOf(workload, nodeId);
    await audited(ctx, workload, "node.detach", { node: id, terminate }, async () => {
      await group.detach(id, terminate);
      await dismiss(ctx.db, workload.deployment.id, [id]);
    });
  },
});

export const powerNode = operation({
  route: "POST /deployments/{deploymentId}/nodes/{nodeId}/power",
  summary: "Start, stop or reboot an instance",
  permission: "deploy",
  input: OfNode.extend({ action: z.enum(POWER_ACTIONS) }),
  async run(ctx, { deploymentId, nodeId, action }): Promise<void> {
    const workload = await workloadToChange(ctx, deploymentId);
    const power = supported(workload.controls.power);
    await requireNoApply(ctx.db, workload.deployment.id);
    const node = await nodeOf(workload, nodeId);
    await audited(ctx, workload, "node.power", { node: node.name, action }, () => power(node, action));
  },
});
