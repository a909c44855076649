import { omit } from "es-toolkit";
import * as z from "zod";
import type { Group, WorkerNode } from "@/lib/clouds/controls";
import type { QuoteRequest } from "@/lib/clouds/types";
import type { Context } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import { AppError, invalid } from "@/lib/platform/errors";
import { typedNumber } from "@/lib/platform/input";
import { costOfNodes, knownCost, type NodeCost, outlayOf } from "../actions/node-price";
import { collectWorkload } from "../collection/collect-workload";
import { groupBatch } from "../core/group-batch";
import type { NodeRequest, Rolling } from "../core/node-requests";
import { type OpenWorkload, readyWorkload, requireKind } from "../store/open-workload";
import { DrainOptions, requirePodConsent } from "../tasks/drain-options";
import { nodesOf } from "./list-nodes";
import { type NodeAction, requireAtRest } from "./node-action";
import { isReplaceable } from "./remove-nodes";

/** A batch is taken to last this long. An Elastigroup's may take that beyond its grace period. */
const BATCH_MINUTES = 30;

export const RollOptions = z.object({
  batchSize: typedNumber(z.int().min(1).max(1000)).default(1),
  surge: z
    .boolean()
    .default(true)
    .describe("Starts a batch's replacements before it is drained, which costs extra. Spot always does"),
  wholePool: z.boolean().default(false).describe("Agrees that one batch takes every node"),
  ...DrainOptions.shape,
});

/** A single node that has its replacement first leaves nothing uncovered. */
function requireBatchConsent(
  { batchSize, surge, wholePool }: Rolling,
  replaced: number,
  count: number,
): void {
  if (Math.min(batchSize, replaced) >= count && (count > 1 || !surge) && !wholePool)
    throw invalid([{ path: "wholePool", code: "wholePool", params: { count } }]);
}

/** Gives the term of the subscription that each new node would be, if any. */
export function termOfNewNodes({ blueprint, revision }: OpenWorkload): QuoteRequest["term"] {
  return blueprint.workerNodes(revision.spec, undefined)?.machine?.term;
}

/** Describes replacing `nodes`, which are some or all of a pool's `present` ones. */
export async function poolRoll(
  ctx: Context,
  workload: OpenWorkload,
  nodes: WorkerNode[],
  present: WorkerNode[],
  { buySubscription, ...rolling }: Rolling & { buySubscription?: boolean },
): Promise<NodeAction> {
  const { batchSize, surge } = rolling;
  const term = termOfNewNodes(workload);
  if (term && !buySubscription) throw new AppError("buysSubscription", { params: { ...term } });
  requireBatchConsent(rolling, nodes.length, present.length);
  await requirePodConsent(workload, nodes, rolling);
  const extra = await costOfNodes(ctx, workload, undefined, surge ? Math.min(batchSize, nodes.length) : 0);
  // Where new nodes are subscriptions, each replacement is paid at once.
  const { upfront } = await costOfNodes(ctx, workload, undefined, nodes.length);
  const cost = surge || term ? { ...extra, upfront } : undefined;
  const hours = (Math.ceil(nodes.length / batchSize) * BATCH_MINUTES) / 60;
  const size = present.filter(({ state }) => state === "up").length;
  const outlay = cost && { ...outlayOf(cost, hours), beyondLimits: true };
  return {
    audit: ["node.roll", { count: nodes.length, ...rolling }],
    summary: { count: nodes.length, jobs: [], cost: cost && knownCost(cost) },
    task: { kind: "roll", size, nodes, ...omit(rolling, ["wholePool"]) },
    reserves: term && outlay,
    async describe(ctx, deployment) {
      await requireAtRest(ctx, workload, deployment);
      return { deletes: "nodesToReplace", outlay, unpriced: cost?.known === false };
    },
  };
}

async function groupRoll(
  ctx: Context,
  workload: OpenWorkload,
  { minGraceSeconds: limit }: Group,
  nodes: WorkerNode[],
  graceSeconds: number,
  rolling: Rolling,
): Promise<NodeAction> {
  const [{ batchSize, surge }, count] = [rolling, nodes.length];
  if (graceSeconds < limit) throw invalid([{ path: "graceSeconds", code: "minValue", params: { limit } }]);
  if (!surge) throw invalid([{ path: "surge", code: "alwaysSurges" }]);
  requireBatchConsent(rolling, count, count);
  const { percent: batchPercent, size } = groupBatch(batchSize, count);
  const timeoutMinutes = Math.ceil(100 / batchPercent) * (Math.ceil(graceSeconds / 60) + BATCH_MINUTES);
  const cost = await costOfNodes(ctx, workload, undefined, size);
  const outlay = { ...outlayOf(cost, timeoutMinutes / 60), beyondLimits: true };
  return {
    audit: ["node.roll", { count, batchSize }],
    summary: { count, jobs: [], cost: knownCost(cost) },
    call: { kind: "roll", batchPercent, graceSeconds, nodeIds: nodes.map(({ id }) => id) },
    task: { kind: "groupRoll", timeoutMinutes },
    async describe(ctx, deployment) {
      await requireAtRest(ctx, workload, deployment);
      return { deletes: "nodesToReplace", outlay, unpriced: !cost.known };
    },
  };
}

export async function roll(
  ctx: Context,
  workload: OpenWorkload,
  { kind: _kind, all, graceSeconds, ...rolling }: NodeRequest & { kind: "roll" },
): Promise<NodeAction> {
  requireKind(workload, "group", "pods");
  const { group } = workload.controls;
  await collectWorkload(ctx, workload.deployment.id);
  const seen = await nodesOf(ctx.db, workload.deployment);
  const nodes = seen.filter(({ outdated }) => group || all || outdated.length > 0);
  if (nodes.length === 0) throw new AppError("nothingToRoll");
  if (!isReplaceable(workload, nodes)) throw new AppError("notReplaceable");
  return group
    ? groupRoll(ctx, workload, group, nodes, graceSeconds, rolling)
    : poolRoll(ctx, workload, nodes, seen, rolling);
}

export const getSurgePrice = operation({
  route: "GET /deployments/{deploymentId}/roll",
  summary: "Get the most that each extra node of a roll costs per hour, or at once for a subscription",
  permission: "read",
  input: Id,
  async run(ctx, deploymentId): Promise<{ perNode: NodeCost | null }> {
    const cost = await costOfNodes(ctx, await readyWorkload(ctx, deploymentId), undefined, 1);
    return { perNode: knownCost(cost) ?? null };
  },
});
