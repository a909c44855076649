import { and, eq, isNull, ne } from "drizzle-orm";
import type { Context } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { ANSWER_LOST } from "../core/cloud-calls";
import { isExclusive } from "../core/names";
import { type NodeTask, nodeTasks, type StoredCall } from "../tables";
import { finishTask, whileOpen } from "./finish-task";

/** An earlier call for the same node, such as a start before a stop, will not reach its goal any more. */
async function supersede(db: Db, { id, deploymentId, nodes }: NodeTask): Promise<void> {
  const others = and(
    eq(nodeTasks.deploymentId, deploymentId),
    isNull(nodeTasks.finishedAt),
    ne(nodeTasks.id, id),
  );
  for (const task of await db.select().from(nodeTasks).where(others)) {
    const awaited = task.nodes.filter(({ stage }) => stage !== "done");
    const overtaken = awaited.length > 0 && awaited.every((node) => nodes.some((one) => one.id === node.id));
    if (overtaken && !isExclusive(task.kind))
      await db.update(nodeTasks).set({ state: "stopped", finishedAt: new Date() }).where(whileOpen(task));
  }
}

/** Lets a task begin now that its call has ended. After a refusal there is nothing to follow, and its caller has been told. */
export async function followUp(ctx: Context, { id, result, problem }: StoredCall): Promise<void> {
  const { db } = ctx;
  const waiting = and(eq(nodeTasks.id, id), eq(nodeTasks.awaitsCall, true));
  if (problem && problem.code !== "outcomeUnknown") return void (await db.delete(nodeTasks).where(waiting));

  const { cloudTaskId, nodeIds } = result ?? {};
  const nodes = nodeIds?.map((id) => ({ id, name: id, stage: "waiting" as const }));
  const [task] = await db
    .update(nodeTasks)
    .set({ cloudTaskId, nodes, awaitsCall: false })
    .where(waiting)
    .returning();
  if (!task) return;
  await supersede(db, task);
  // These two are known only by what the cloud answered.
  if ((task.kind === "groupRoll" && !cloudTaskId) || (task.kind === "add" && problem)) {
    const failure = problem ?? ANSWER_LOST;
    await finishTask(ctx, task, { state: "stopped", failure });
  }
}
