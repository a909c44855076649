import { and, desc, eq, isNotNull, isNull, or } from "drizzle-orm";
import type { WorkerNode } from "@/lib/clouds/controls";
import type { Context } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { AppError } from "@/lib/platform/errors";
import { isExclusive } from "../core/names";
import { requireNoApply } from "../store/open-workload";
import { type NodeTask, nodeTasks } from "../tables";
import { whileOpen } from "./finish-task";

export type NewTask = Pick<NodeTask, "kind"> &
  Partial<
    Pick<
      NodeTask,
      "batchSize" | "size" | "cloudTaskId" | "timeoutMinutes" | "deleteUnmanagedPods" | "deleteLocalData"
    >
  >;

/** Those that are open, and those that failed and nobody has dismissed. The newest comes first. */
export function currentTasks(db: Db, deploymentId: string): Promise<NodeTask[]> {
  return db
    .select()
    .from(nodeTasks)
    .where(
      and(
        eq(nodeTasks.deploymentId, deploymentId),
        or(isNull(nodeTasks.finishedAt), and(isNotNull(nodeTasks.failure), eq(nodeTasks.dismissed, false))),
      ),
    )
    .orderBy(desc(nodeTasks.createdAt));
}

export async function requireNoTask(db: Db, deploymentId: string): Promise<void> {
  await requireNoApply(db, deploymentId);
  if ((await currentTasks(db, deploymentId)).some(({ kind, finishedAt }) => !finishedAt && isExclusive(kind)))
    throw new AppError("taskInProgress");
}

/** An earlier call for the same node, such as a start before a stop, will not reach its goal any more. */
async function supersede(db: Db, deploymentId: string, nodeIds: string[]): Promise<void> {
  for (const task of await currentTasks(db, deploymentId)) {
    const awaited = task.nodes.filter(({ stage }) => stage !== "done");
    if (!isExclusive(task.kind) && awaited.length > 0 && awaited.every(({ id }) => nodeIds.includes(id)))
      await db.update(nodeTasks).set({ state: "stopped", finishedAt: new Date() }).where(whileOpen(task));
  }
}

export async function startTask(
  { db, actor }: Context,
  deploymentId: string,
  task: NewTask,
  nodes: Pick<WorkerNode, "id" | "name">[] = [],
): Promise<void> {
  await supersede(
    db,
    deploymentId,
    nodes.map(({ id }) => id),
  );
  const [started] = await db
    .insert(nodeTasks)
    .values({
      ...task,
      deploymentId,
      createdBy: actor.userId,
      nodes: nodes.map(({ id, name }) => ({ id, name, stage: "waiting" as const })),
    })
    .onConflictDoNothing()
    .returning();
  if (!started) throw new AppError("taskInProgress");
}
