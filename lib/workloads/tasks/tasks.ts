import { and, desc, eq, isNotNull, isNull, ne, or, type SQL } from "drizzle-orm";
import type { WorkerNode } from "@/lib/clouds/controls";
import type { Context } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { AppError } from "@/lib/platform/errors";
import { queueDriftCheck } from "@/lib/provisioning/drift/queue";
import { lockDeployment } from "@/lib/provisioning/store/deployments";
import { notifyAbout } from "@/lib/provisioning/store/notify";
import { ANSWER_LOST } from "../core/cloud-calls";
import { isExclusive } from "../core/names";
import { requireNoApply } from "../store/open-workload";
import { type NodeTask, nodeTasks, type StoredCall } from "../tables";
import { recordSize, type SizedSetup } from "./spec-size";

export type NewTask = Pick<NodeTask, "kind"> & { nodes?: Pick<WorkerNode, "id" | "name">[] } & Partial<
    Pick<
      NodeTask,
      | "id"
      | "batchSize"
      | "surge"
      | "upgrade"
      | "size"
      | "queue"
      | "timeoutMinutes"
      | "deleteUnmanagedPods"
      | "deleteLocalData"
    >
  >;

/** Lists the open tasks, and the failed ones that nobody has dismissed, newest first. */
export function currentTasks(db: Db, deploymentId: string): Promise<NodeTask[]> {
  const failed = and(isNotNull(nodeTasks.failure), eq(nodeTasks.dismissed, false));
  return db
    .select()
    .from(nodeTasks)
    .where(and(eq(nodeTasks.deploymentId, deploymentId), or(isNull(nodeTasks.finishedAt), failed)))
    .orderBy(desc(nodeTasks.createdAt));
}

export async function requireNoTask(db: Db, deploymentId: string): Promise<void> {
  await requireNoApply(db, deploymentId);
  if ((await currentTasks(db, deploymentId)).some(({ kind, finishedAt }) => !finishedAt && isExclusive(kind)))
    throw new AppError("taskInProgress");
}

/** A task with a call's id begins once that call has ended. Returns the task's id. */
export async function startTask(
  { db, actor }: Context,
  deploymentId: string,
  { nodes = [], ...task }: NewTask,
  callId: string | undefined,
): Promise<string> {
  const id = callId ?? task.id ?? crypto.randomUUID();
  await db.insert(nodeTasks).values({
    ...task,
    id,
    awaitsCall: callId !== undefined,
    deploymentId,
    createdBy: actor.userId,
    nodes: nodes.map(({ id, name }) => ({ id, name, stage: "waiting" as const })),
  });
  return id;
}

export function openTasksOf(deploymentId: string): SQL | undefined {
  return and(eq(nodeTasks.deploymentId, deploymentId), isNull(nodeTasks.finishedAt));
}

export async function hasOpenTask(db: Db, deploymentId: string): Promise<boolean> {
  return (await db.$count(nodeTasks, openTasksOf(deploymentId))) > 0;
}

export function whileOpen({ id }: NodeTask): SQL | undefined {
  return and(eq(nodeTasks.id, id), isNull(nodeTasks.finishedAt));
}

/** Returns the changed task, or nothing if it had finished already. */
export async function updateTask(
  db: Db,
  task: NodeTask,
  changes: Partial<NodeTask>,
): Promise<NodeTask | undefined> {
  return (await db.update(nodeTasks).set(changes).where(whileOpen(task)).returning())[0];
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
  const task = await updateTask(ctx.db, open, { ...changes, finishedAt: new Date() });
  if (!task) return;
  const { deploymentId, kind, state, failure } = task;
  if (newSetup) await recordSize(ctx, deploymentId, newSetup);
  // A drift check during a roll saw the pool a node short, and a stopped task may have left it so.
  else if (kind === "roll" || (state === "stopped" && kind !== "drain" && isExclusive(kind)))
    await queueDriftCheck(ctx, deploymentId);
  if (failure)
    await notifyAbout(ctx, deploymentId, {
      kind: kind === "upgrade" ? "upgradeFailed" : "nodeTaskFailed",
      path: `/deployments/${deploymentId}?tab=${kind === "upgrade" ? "pools" : "nodes"}`,
    });
}

/** An earlier call for the same node, such as a start before a stop, will not reach its goal any more. */
async function supersede(db: Db, { id, deploymentId, nodes }: NodeTask): Promise<void> {
  const others = and(openTasksOf(deploymentId), ne(nodeTasks.id, id));
  for (const task of await db.select().from(nodeTasks).where(others)) {
    const awaited = task.nodes.filter(({ stage }) => stage !== "done");
    const overtaken = awaited.length > 0 && awaited.every((node) => nodes.some((one) => one.id === node.id));
    if (overtaken && !isExclusive(task.kind))
      await updateTask(db, task, { state: "stopped", finishedAt: new Date() });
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
  // These two kinds can be followed only by the ids in the cloud's answer.
  if ((task.kind === "groupRoll" && !cloudTaskId) || (task.kind === "add" && problem)) {
    const failure = problem ?? ANSWER_LOST;
    await finishTask(ctx, task, { state: "stopped", failure });
  }
}
