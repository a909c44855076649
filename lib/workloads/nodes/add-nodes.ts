import { and, eq, gt, isNull, or } from "drizzle-orm";
import { sumBy } from "es-toolkit";
import type { WorkerNode } from "@/lib/clouds/controls";
import type { Context } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { AppError, invalid } from "@/lib/platform/errors";
import { costOfNodes, knownCost, outlayOf } from "../actions/node-price";
import type { NodeRequest } from "../core/node-requests";
import { type OpenWorkload, queueNamed, supported } from "../store/open-workload";
import { nodeTasks } from "../tables";
import { type NodeAction, requireAtRest, resizingBy } from "./node-action";

/** The money has to last this long for nodes that the autoscaler releases once they idle. */
const IDLE_NODE_HOURS = 1;

/** Counts the nodes that were ordered for a queue, and that the cloud did not list yet. */
async function unlistedNodes(
  db: Db,
  deploymentId: string,
  queue: string,
  listed: WorkerNode[],
  askedAt: Date,
): Promise<number> {
  const own = and(eq(nodeTasks.deploymentId, deploymentId), eq(nodeTasks.queue, queue));
  const recent = or(isNull(nodeTasks.finishedAt), gt(nodeTasks.finishedAt, askedAt));
  const orders = await db.select().from(nodeTasks).where(and(own, recent));
  const isListed = ({ id }: { id: string }): boolean => listed.some((node) => node.id === id);
  return sumBy(orders, ({ size, nodes }) => (size ?? 0) - nodes.filter(isListed).length);
}

export async function addition(
  ctx: Context,
  workload: OpenWorkload,
  { count, buySubscription, ...request }: NodeRequest & { kind: "add" },
): Promise<NodeAction> {
  const scheduler = supported(workload.controls.scheduler);
  const { name: queue, most: max = Infinity, releasesIdle } = await queueNamed(workload, request.queue);
  const askedAt = new Date();
  const nodes = await workload.controls.nodes();
  const resizing = await resizingBy(ctx, workload, nodes.length, count);
  const { term } = await scheduler.orderNodes(queue, workload.plan.template ?? {});
  const cost = await costOfNodes(ctx, workload, queue, count);
  const hours = releasesIdle && !term ? IDLE_NODE_HOURS : undefined;
  const outlay = outlayOf(cost, hours ?? null);

  return {
    audit: ["node.add", { queue, count }],
    summary: {
      count,
      name: queue,
      jobs: [],
      cost: knownCost(cost),
    },
    call: { kind: "addNodes", queue, count },
    task: resizing ? { kind: "resize", size: resizing.size } : { kind: "add", size: count, queue },
    reserves: { ...outlay, beyondLimits: resizing !== undefined },
    async describe(ctx, deployment) {
      await requireAtRest(ctx, workload, deployment);
      const taken = nodes.filter(({ group }) => group === queue).length;
      const unlisted = await unlistedNodes(ctx.db, deployment.id, queue, nodes, askedAt);
      const room = Math.max(0, max - taken - unlisted);
      if (count > room) throw invalid([{ path: "count", code: "queueFull", params: { room, most: max } }]);
      if (term && !buySubscription) throw new AppError("buysSubscription", { params: { ...term } });
      return resizing ? resizing.describe(ctx, deployment) : { outlay, hours, unpriced: !cost.known };
    },
  };
}
