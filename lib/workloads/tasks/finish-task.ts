import { and, eq, isNull } from "drizzle-orm";
import type { Context } from "@/lib/identity/core/context";
import { queueDriftCheck } from "@/lib/provisioning/drift/queue";
import { lockDeployment } from "@/lib/provisioning/store/deployments";
import { notifyAbout } from "@/lib/provisioning/store/notify";
import { isExclusive } from "../core/names";
import { type NodeTask, nodeTasks } from "../tables";
import { recordSize, type SizedSetup } from "./spec-size";

export function whileOpen({ id }: Pick<NodeTask, "id">): ReturnType<typeof and> {
  return and(eq(nodeTasks.id, id), isNull(nodeTasks.finishedAt));
}

/** Call it in a transaction. `newSetup` is given where the spec counts the nodes, and the task has changed their number. */
export async function finishTask(
  ctx: Context,
  open: NodeTask,
  changes: Partial<NodeTask>,
  newSetup?: SizedSetup,
): Promise<void> {
  // Every change to a deployment takes its lock first.
  if (newSetup) await lockDeployment(ctx, open.deploymentId);
  const [task] = await ctx.db
    .update(nodeTasks)
    .set({ ...changes, finishedAt: new Date() })
    .where(whileOpen(open))
    .returning();
  if (!task) return;
  const { deploymentId, kind, state, failure } = task;
  if (newSetup) await recordSize(ctx, deploymentId, newSetup);
  // A check that fell into a roll saw the pool a node short, and a task that was stopped may have left it so.
  else if (kind === "roll" || (state === "stopped" && kind !== "drain" && isExclusive(kind)))
    await queueDriftCheck(ctx, deploymentId);
  if (failure)
    await notifyAbout(ctx, deploymentId, {
      kind: "nodeTaskFailed",
      path: `/deployments/${deploymentId}?tab=nodes`,
    });
}
