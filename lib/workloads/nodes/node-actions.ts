import { clamp } from "es-toolkit";
import * as z from "zod";
import { POWER_ACTIONS, type WorkerNode } from "@/lib/clouds/controls";
import type { Context } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { AppError, invalid } from "@/lib/platform/errors";
import { typedNumber, TypedText } from "@/lib/platform/input";
import { toDeployment } from "@/lib/provisioning/access/relations";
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
import { DrainOptions, requirePodConsent } from "../tasks/drain-options";
import { requireAllowedSize, sizeOf } from "../tasks/spec-size";
import { requireNoTask, startTask } from "../tasks/tasks";
import { nodesOf } from "./list-nodes";

const POWER_MINUTES = 15;
/** What a batch of an Elastigroup's roll may take beyond its grace period. */
const BATCH_MINUTES = 30;

const OfNode = z.object({ deploymentId: z.string(), nodeId: z.string().max(200) });

/** The cloud keeps billing a subscription that has left its pool, and an attached instance is not Slipway's to release. */
function requireReplaceable({ blueprint, revision }: OpenWorkload, nodes: WorkerNode[]): void {
  if (blueprint.scalable(revision.spec).length === 0 || nodes.some(({ prepaid }) => prepaid))
    throw new AppError("notReplaceable");
}

/** Refuses what the spec could not hold. Returns the number of nodes to wait for, where the spec counts them. */
async function sizeAfter(ctx: Context, workload: OpenWorkload, by: number): Promise<number | undefined> {
  await requireNoTask(ctx.db, workload.deployment.id);
  const size = sizeOf(workload);
  if (size === undefined) return undefined;
  const present = (await workload.controls.nodes()).length;
  // The spec lacks the nodes of an addition that nobody waited for.
  await requireAllowedSize(ctx, workload, (by > 0 ? Math.max(size, present) : size) + by);
  return present + by;
}

export const addNodes = operation({
  route: "POST /deployments/{deploymentId}/nodes",
  summary: "Add nodes to a queue",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: z.object({
    deploymentId: z.string(),
    queue: TypedText.max(100).optional(),
    count: typedNumber(z.int().min(1).max(99)),
    buySubscription: z
      .boolean()
      .default(false)
      .describe("Agrees to pay in advance, where the nodes are subscriptions"),
  }),
  async run(ctx, { deploymentId, count, buySubscription, ...request }): Promise<void> {
    const workload = await workloadToChange(ctx, deploymentId);
    const scheduler = supported(workload.controls.scheduler);
    const { name: queue, most = Infinity } = await queueNamed(scheduler, request.queue);
    // The queue's maximum is what its plan was priced and judged at.
    const room = Math.max(
      0,
      most - (await workload.controls.nodes()).filter(({ group }) => group === queue).length,
    );
    if (count > room) throw invalid([{ path: "count", code: "queueFull", params: { room, most } }]);
    const size = await sizeAfter(ctx, workload, count);
    const order = await scheduler.orderNodes(queue, workload.plan.template ?? {});
    if (order.term && !buySubscription) throw new AppError("buysSubscription", { params: { ...order.term } });

    await audited(ctx, workload, "node.add", { queue, count }, async () => {
      const { taskId: cloudTaskId, nodeIds = [] } = await order.place(count);
      await startTask(
        ctx,
        workload.deployment.id,
        size === undefined ? { kind: "add", size: count } : { kind: "resize", size, cloudTaskId },
        nodeIds.map((id) => ({ id, name: id })),
      );
    });
  },
});

export const removeNode = operation({
  route: "POST /deployments/{deploymentId}/nodes/{nodeId}/remove",
  summary: "Release a node. A pool's is drained first",
  permission: "deploy",
  relation: toDeployment(({ endJobs }) => (endJobs ? "own" : "edit")),
  input: OfNode.extend({
    ...DrainOptions.shape,
    endJobs: z.boolean().default(false).describe("Agrees that its running jobs end"),
  }),
  async run(ctx, { deploymentId, nodeId, endJobs, ...options }): Promise<void> {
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
      await requirePodConsent(workload, [node], options);
      return audited(ctx, workload, "node.remove", { ...details, ...options }, () =>
        startTask(ctx, deployment.id, { kind: "remove", ...options }, [node]),
      );
    }
    const jobs = (await scheduler.openJobs()).filter(({ hosts }) => hosts.includes(node.name));
    if (jobs.length > 0 && !endJobs)
      throw new AppError("nodeBusy", {
        params: { jobs: jobs.map(({ number, name, user }) => `${number} ${name} (${user})`).join(", ") },
      });
    const size = await sizeAfter(ctx, workload, -1);
    await audited(ctx, workload, "node.remove", details, async () => {
      const cloudTaskId = await scheduler.removeNode(node.id);
      await startTask(
        ctx,
        deployment.id,
        { kind: size === undefined ? "release" : "resize", size, cloudTaskId },
        [node],
      );
    });
  },
});

export const cordonNode = operation({
  route: "PUT /deployments/{deploymentId}/nodes/{nodeId}/cordon",
  summary: "Keep new pods off a node, or let them on again",
  permission: "deploy",
  relation: toDeployment("edit"),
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
  relation: toDeployment("edit"),
  input: OfNode.extend(DrainOptions.shape),
  async run(ctx, { deploymentId, nodeId, ...options }): Promise<void> {
    const workload = await workloadToChange(ctx, deploymentId);
    supported(workload.controls.pool);
    const node = await nodeOf(workload, nodeId);
    await requireNoTask(ctx.db, workload.deployment.id);
    await requirePodConsent(workload, [node], options);
    await audited(ctx, workload, "node.drain", { node: node.name, ...options }, () =>
      startTask(ctx, workload.deployment.id, { kind: "drain", ...options }, [node]),
    );
  },
});

export const rollNodes = operation({
  route: "POST /deployments/{deploymentId}/roll",
  summary: "Replace the nodes of a pool or Elastigroup in batches",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: z.object({
    deploymentId: z.string(),
    batchSize: typedNumber(z.int().min(1).max(1000)).default(1),
    all: z.boolean().default(false).describe("For a pool: also the nodes that are up to date"),
    graceSeconds: typedNumber(z.int().min(1).max(86_400))
      .default(300)
      .describe("For an Elastigroup: how long a new instance has to become healthy. At least 300 on Azure"),
    ...DrainOptions.shape,
  }),
  async run(ctx, { deploymentId, batchSize, all, graceSeconds, ...options }): Promise<void> {
    const workload = await workloadToChange(ctx, deploymentId);
    const {
      deployment: { id },
      controls: { group, pool },
    } = workload;
    supported(group ?? pool);
    await requireNoTask(ctx.db, id);
    await collectWorkload(ctx, id);
    const seen = await nodesOf(ctx.db, id);
    const nodes = seen.filter(({ outdated }) => group || all || outdated.length > 0);
    if (nodes.length === 0) throw new AppError("nothingToRoll");
    requireReplaceable(workload, nodes);
    const details = { count: nodes.length, batchSize };

    if (!group) {
      await requirePodConsent(workload, nodes, options);
      const size = seen.filter(({ state }) => state === "up").length;
      return audited(ctx, workload, "node.roll", { ...details, ...options }, () =>
        startTask(ctx, id, { kind: "roll", batchSize, size, ...options }, nodes),
      );
    }
    const limit = group.minGraceSeconds;
    if (graceSeconds < limit) throw invalid([{ path: "graceSeconds", code: "minValue", params: { limit } }]);
    const batchPercent = clamp(Math.floor((100 * batchSize) / nodes.length), 1, 100);
    const timeoutMinutes = Math.ceil(100 / batchPercent) * (Math.ceil(graceSeconds / 60) + BATCH_MINUTES);
    await audited(ctx, workload, "node.roll", details, async () => {
      const cloudTaskId = await group.roll({ batchPercent, graceSeconds });
      await startTask(ctx, id, { kind: "groupRoll", cloudTaskId, timeoutMinutes });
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
  relation: toDeployment("edit"),
  input: OfNode.extend({ terminate: z.boolean().default(true) }),
  async run(ctx, { deploymentId, nodeId, terminate }): Promise<void> {
    const workload = await workloadToChange(ctx, deploymentId);
    const group = supported(workload.controls.group);
    const node = await nodeOf(workload, nodeId);
    const { id } = node;
    await audited(ctx, workload, "node.detach", { node: id, terminate }, async () => {
      await group.detach(id, terminate);
      await dismiss(ctx.db, workload.deployment.id, [id]);
      await startTask(ctx, workload.deployment.id, { kind: "detach" }, [node]);
    });
  },
});

export const powerNode = operation({
  route: "POST /deployments/{deploymentId}/nodes/{nodeId}/power",
  summary: "Start, stop or reboot an instance",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: OfNode.extend({
    action: z.enum(POWER_ACTIONS),
    keepCharging: z
      .boolean()
      .default(false)
      .describe(
        "For a stop: the instance keeps its host and is billed as before. Some accounts and types have no other way",
      ),
  }),
  async run(ctx, { deploymentId, nodeId, action, keepCharging }): Promise<void> {
    const workload = await workloadToChange(ctx, deploymentId);
    const power = supported(workload.controls.power);
    await requireNoApply(ctx.db, workload.deployment.id);
    const node = await nodeOf(workload, nodeId);
    await audited(ctx, workload, "node.power", { node: node.name, action, keepCharging }, async () => {
      await power(node, action, keepCharging);
      await startTask(ctx, workload.deployment.id, { kind: action, timeoutMinutes: POWER_MINUTES }, [node]);
    });
  },
});
