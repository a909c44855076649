import { addMinutes } from "date-fns";
import { and, eq, gt, isNull } from "drizzle-orm";
import { compact, isEqual, uniq } from "es-toolkit";
import { accessTo } from "@/lib/identity/accounts/access";
import { asSystem, type Context, inTransaction, type Services } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { ifRefused, type Problem } from "@/lib/platform/errors";
import { deploymentById } from "@/lib/provisioning/store/deployments";
import { lastRun } from "@/lib/provisioning/store/runs";
import { runs } from "@/lib/provisioning/tables";
import { nameList } from "../core/name-list";
import { DRAIN_MINUTES, isExclusive, isPoolTask } from "../core/names";
import { requireNoApply } from "../store/open-workload";
import { type NodeTask, nodeTasks } from "../tables";
import { setupAtSize, sizeOf } from "../tasks/spec-size";
import { finishTask, openTasksOf, updateTask, whileOpen } from "../tasks/tasks";
import { stepPoolTask } from "./pool-steps";
import { followCall, openForWriting, type Step, type WritableWorkload } from "./step";
import { stepUpgrade } from "./upgrade-steps";

/** Gives the new number of nodes, if the spec counts them and the task has changed their number. */
function newSizeOf({ task, workload, present }: Step): number | undefined {
  const size = sizeOf(workload);
  if (size === undefined) return undefined;
  const removed =
    task.kind === "remove" ? task.nodes.filter(({ id }) => !present.some((one) => one.id === id)).length : 0;
  const actual = task.kind === "resize" ? present.length : size - removed;
  return actual === size ? undefined : actual;
}

async function takeStep(ctx: Context, task: NodeTask, workload: WritableWorkload, now: Date): Promise<void> {
  if (isExclusive(task.kind)) await requireNoApply(ctx.db, task.deploymentId);
  const step = { task, workload, now, present: await workload.controls.nodes() };
  const progress = await (task.upgrade
    ? stepUpgrade(ctx, step)
    : isPoolTask(task.kind)
      ? stepPoolTask(step)
      : followCall(step));
  const { over, problem = null, failure, ...changes } = progress;
  if (over) {
    const size = newSizeOf(step);
    const newSetup = size === undefined ? undefined : await setupAtSize(ctx, workload, size);
    return inTransaction(ctx, (tx) =>
      finishTask(tx, task, { ...changes, problem: task.failure && task.problem }, newSetup),
    );
  }
  await updateTask(ctx.db, task, {
    ...changes,
    // A failed task keeps its last problem beside its failure.
    problem: problem ?? (task.failure && task.problem),
    ...(failure && { failure: task.failure ?? failure, state: "stopped" }),
  });
}

function timedOut({ kind, nodes, cloudTaskId, timeoutMinutes: minutes }: NodeTask): Problem {
  const awaited = nodes.filter(({ stage }) => stage !== "done" && (stage !== "waiting" || !isPoolTask(kind)));
  const names = awaited.flatMap(({ name, refused = [], terminating = [], pending = [] }) => [
    name,
    ...refused,
    ...terminating,
    ...pending,
  ]);
  return {
    code: "taskTimedOut",
    params: { minutes, names: nameList(uniq(compact([cloudTaskId, ...names]))) || "none" },
  };
}

/** Progress renews the time limit. Past it, a task winds down. Returns whether to step again now. */
async function enforceDeadline(ctx: Context, before: NodeTask, task: NodeTask, now: Date): Promise<boolean> {
  const stagesOf = ({ nodes, upgrade }: NodeTask): string[] =>
    upgrade?.steps.map(({ state }) => state) ?? nodes.map(({ stage }) => stage);
  const moved = !isEqual(stagesOf(before), stagesOf(task));

  // An upgrade's pre-check would be stale after a long wait.
  const waitsForRun = task.problem?.code === "runInProgress" && !task.upgrade;
  if (!task.deadline || moved || task.state === "paused" || waitsForRun)
    await updateTask(ctx.db, task, { deadline: addMinutes(now, task.timeoutMinutes) });
  else if (task.deadline < now) {
    const failure = task.failure ?? timedOut(task);
    // Winding down takes one step, unless the pool's size must be put right after a surge or a removal.
    const deadline =
      task.surge || stagesOf(task).includes("removing") ? addMinutes(now, DRAIN_MINUTES) : task.deadline;
    if (before.state === "stopped") await inTransaction(ctx, (tx) => finishTask(tx, task, { failure }));
    else await updateTask(ctx.db, task, { failure, state: "stopped", deadline });
    return true;
  }
  return moved || task.state !== before.state;
}

/** A deployment can be destroyed and made again between two steps. */
async function outlivedDestroy(db: Db, { deploymentId, createdAt }: NodeTask): Promise<boolean> {
  const destroyed = and(
    eq(runs.kind, "destroy"),
    eq(runs.status, "succeeded"),
    gt(runs.finishedAt, createdAt),
  );
  return (await lastRun(db, deploymentId, destroyed)) !== undefined;
}

async function advance(services: Services, task: NodeTask): Promise<boolean> {
  const { db, clouds, vault } = services;
  const deployment = await deploymentById(db, task.deploymentId);
  const workload = await openForWriting(services, deployment);
  if (!workload || (await outlivedDestroy(db, task))) {
    await updateTask(db, task, { state: "stopped", finishedAt: new Date() });
    return false;
  }
  const ctx = asSystem(services, deployment.teamId, task.createdBy);
  const now = await clouds.now(accessTo(vault, workload.account));
  await takeStep(ctx, task, workload, now).catch(ifRefused((problem) => updateTask(db, task, { problem })));
  const [after] = await db.select().from(nodeTasks).where(whileOpen(task));
  return after !== undefined && enforceDeadline(ctx, task, after, now);
}

/** Takes one step of each of a deployment's open tasks. What stands in its way is stored, and the next step tries again. */
export async function advanceTask(services: Services, deploymentId: string): Promise<void> {
  const { db, jobs, leases } = services;
  const ready = and(openTasksOf(deploymentId), eq(nodeTasks.awaitsCall, false));
  const tasks = await db.select({ id: nodeTasks.id }).from(nodeTasks).where(ready);
  const again = await Promise.all(
    tasks.map(({ id }) =>
      leases.hold("task", id, async () => {
        // Another worker may have taken a step meanwhile.
        const [task] = await db
          .select()
          .from(nodeTasks)
          .where(and(eq(nodeTasks.id, id), ready));
        return task && advance(services, task);
      }),
    ),
  );
  if (again.includes(true)) await jobs.enqueue(db, "workloads", { deploymentId });
}

export async function queueOpenTasks({ db, jobs }: Services): Promise<void> {
  const open = await db
    .selectDistinct({ deploymentId: nodeTasks.deploymentId })
    .from(nodeTasks)
    .where(isNull(nodeTasks.finishedAt));
  for (const payload of open) await jobs.enqueue(db, "workloads", payload);
}
