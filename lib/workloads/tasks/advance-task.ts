import { addMinutes } from "date-fns";
import { and, eq, isNull, lt, or } from "drizzle-orm";
import { isEqual } from "es-toolkit";
import type { WorkerNode } from "@/lib/clouds/controls";
import { asTimer, inTransaction, type Services } from "@/lib/identity/core/context";
import { found, ifRefused } from "@/lib/platform/errors";
import { queueDriftCheck } from "@/lib/provisioning/drift/queue";
import { type Deployment, deployments } from "@/lib/provisioning/tables";
import { type OpenWorkload, openWorkload, requireNoApply, supported } from "../store/open-workload";
import { type NodeTask, nodeTasks, type TaskNode } from "../tables";
import { recordSize, sizeOf } from "./spec-size";

const HOLD_MINUTES = 2;
/** After this, a cluster is taken to have all the nodes that it is going to get. */
const RESIZE_MINUTES = 30;

/** One node's next stage. Each call to the cloud is safe to repeat, in case its stage was never stored. */
async function advanceNode(
  task: NodeTask,
  node: TaskNode,
  workload: OpenWorkload,
  present: WorkerNode[],
): Promise<TaskNode> {
  const { id, name, stage } = node;
  const { kubernetes, pool } = workload.controls;
  const to = (stage: TaskNode["stage"]): TaskNode => ({ id, name, stage });
  const inCloud = present.find((one) => one.id === id);

  if (stage === "waiting") return inCloud && task.state !== "stopped" ? node : to("done");
  if (stage === "replacing") {
    const ready = present.filter(({ state }) => state === "up").length;
    return ready >= workload.plan.wanted || task.state === "stopped" ? to("done") : node;
  }
  if (stage === "removing") {
    if (inCloud) return node;
    if (task.kind !== "roll") return to("done");
    const size = sizeOf(workload);
    if (size !== undefined) await supported(pool).resize(size);
    return to("replacing");
  }
  if (stage === "done") return node;

  if (!inCloud || inCloud.state === "stopping") return to(task.kind === "drain" ? "done" : "removing");
  if (task.state === "paused") return node;
  await supported(kubernetes).cordon(name, task.state === "running");
  if (task.state === "stopped") return to("done");
  const { left, refused } = await supported(kubernetes).evict(name);
  if (left > 0) return { ...node, refused };
  if (task.kind === "drain") return to("done");
  await supported(pool).remove([id]);
  return to("removing");
}

/** The next batch starts when the last one is over. */
function withNextBatch({ state, batchSize }: NodeTask, nodes: TaskNode[]): TaskNode[] {
  if (state !== "running" || nodes.some(({ stage }) => stage !== "waiting" && stage !== "done")) return nodes;
  const batch = nodes.filter(({ stage }) => stage === "waiting").slice(0, batchSize);
  return nodes.map((node) => (batch.includes(node) ? { ...node, stage: "draining" } : node));
}

async function step(services: Services, task: NodeTask, deployment: Deployment): Promise<void> {
  const { db, jobs } = services;
  const own = eq(nodeTasks.id, task.id);
  const workload = await openWorkload(services, deployment);
  if (!workload)
    return void (await db.update(nodeTasks).set({ state: "stopped", finishedAt: new Date() }).where(own));
  await requireNoApply(db, deployment.id);

  const present = await workload.controls.nodes();
  let nodes = withNextBatch(task, task.nodes);
  for (const [index, node] of nodes.entries()) {
    const next = await advanceNode(task, node, workload, present);
    nodes = nodes.with(index, next);
    if (!isEqual(next, task.nodes[index])) await db.update(nodeTasks).set({ nodes }).where(own);
  }

  const resizing =
    task.kind === "resize" &&
    present.length !== task.size &&
    task.state !== "stopped" &&
    addMinutes(task.createdAt, RESIZE_MINUTES) > new Date();
  const over = !resizing && nodes.every(({ stage }) => stage === "done");
  await inTransaction(asTimer(services, deployment.teamId, task.createdBy), async (ctx) => {
    await ctx.db
      .update(nodeTasks)
      .set({ problem: null, finishedAt: over ? new Date() : null })
      .where(own);
    const size = sizeOf(workload);
    if (!over || size === undefined) return;
    const removed =
      task.kind === "remove" ? nodes.filter(({ id }) => !present.some((one) => one.id === id)).length : 0;
    const actual = task.kind === "resize" ? present.length : size - removed;
    if (actual !== size) await recordSize(ctx, deployment.id, actual);
    // A check that fell into the roll saw the pool a node short.
    else if (task.kind === "roll") await queueDriftCheck(ctx, deployment.id);
  });
  if (nodes.some(({ stage }, index) => stage !== task.nodes[index]?.stage))
    await jobs.enqueue(db, "workloads", { deploymentId: deployment.id });
}

/** Takes one step of a deployment's open task. What stands in its way is stored, and the next step tries again. */
export async function advanceTask(services: Services, deploymentId: string): Promise<void> {
  const { db } = services;
  const now = new Date();
  const [task] = await db
    .update(nodeTasks)
    .set({ heldUntil: addMinutes(now, HOLD_MINUTES) })
    .where(
      and(
        eq(nodeTasks.deploymentId, deploymentId),
        isNull(nodeTasks.finishedAt),
        or(isNull(nodeTasks.heldUntil), lt(nodeTasks.heldUntil, now)),
      ),
    )
    .returning();
  if (!task) return;

  const own = eq(nodeTasks.id, task.id);
  const [deployment] = await db.select().from(deployments).where(eq(deployments.id, deploymentId));
  await step(services, task, found(deployment))
    .catch(ifRefused((problem) => db.update(nodeTasks).set({ problem }).where(own)))
    .finally(() => db.update(nodeTasks).set({ heldUntil: null }).where(own));
}

export async function queueOpenTasks({ db, jobs }: Services): Promise<void> {
  for (const { deploymentId } of await db.select().from(nodeTasks).where(isNull(nodeTasks.finishedAt)))
    await jobs.enqueue(db, "workloads", { deploymentId });
}
