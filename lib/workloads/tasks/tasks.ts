import { and, desc, eq, isNotNull, isNull, or } from "drizzle-orm";
import type { WorkerNode } from "@/lib/clouds/controls";
import type { Context } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { AppError } from "@/lib/platform/errors";
import { isExclusive } from "../core/names";
import { requireNoApply } from "../store/open-workload";
import { type NodeTask, nodeTasks } from "../tables";

export type NewTask = Pick<NodeTask, "kind"> & { nodes?: Pick<WorkerNode, "id" | "name">[] } & Partial<
    Pick<
      NodeTask,
      "batchSize" | "size" | "queue" | "timeoutMinutes" | "deleteUnmanagedPods" | "deleteLocalData"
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

/** With the id of a call, it begins once that has ended. */
export async function startTask(
  { db, actor }: Context,
  deploymentId: string,
  { nodes = [], ...task }: NewTask,
  callId: string | undefined,
): Promise<void> {
  await db.insert(nodeTasks).values({
    ...task,
    id: callId,
    awaitsCall: callId !== undefined,
    deploymentId,
    createdBy: actor.userId,
    nodes: nodes.map(({ id, name }) => ({ id, name, stage: "waiting" as const })),
  });
}
