import { and, eq, isNull } from "drizzle-orm";
import type { Context } from "@/lib/identity/core/context";
import { queueDriftCheck } from "@/lib/provisioning/drift/queue";
import { notifyAbout } from "@/lib/provisioning/store/notify";
import { isExclusive } from "../core/names";
import { type NodeTask, nodeTasks } from "../tables";
import { recordSize, sizeOf } from "./spec-size";
import type { Step } from "./step";

export function whileOpen({ id }: Pick<NodeTask, "id">): ReturnType<typeof and> {
  return and(eq(nodeTasks.id, id), isNull(nodeTasks.finishedAt));
}

/** Where the spec counts the nodes and the task has changed their number, the new one. */
function newSizeOf({ task, workload, present }: Step): number | undefined {
  const size = sizeOf(workload);
  if (size === undefined) return undefined;
  const removed =
    task.kind === "remove" ? task.nodes.filter(({ id }) => !present.some((one) => one.id === id)).length : 0;
  const actual = task.kind === "resize" ? present.length : size - removed;
  return actual === size ? undefined : actual;
}

/** Call it in a transaction. A task that is cut off has no `lastStep`. */
export async function finishTask(
  ctx: Context,
  open: NodeTask,
  changes: Partial<NodeTask>,
  lastStep?: Step,
): Promise<void> {
  const [task] = await ctx.db
    .update(nodeTasks)
    .set({ ...changes, finishedAt: new Date() })
    .where(whileOpen(open))
    .returning();
  if (!task) return;
  const { deploymentId, kind, state, failure } = task;
  const size = lastStep && newSizeOf(lastStep);
  if (size !== undefined) await recordSize(ctx, deploymentId, size);
  // A check that fell into a roll saw the pool a node short, and a task that was stopped may have left it so.
  else if (kind === "roll" || (state === "stopped" && kind !== "drain" && isExclusive(kind)))
    await queueDriftCheck(ctx, deploymentId);
  if (failure)
    await notifyAbout(ctx, deploymentId, {
      kind: "nodeTaskFailed",
      path: `/deployments/${deploymentId}?tab=nodes`,
    });
}
