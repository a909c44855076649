import { and, eq, isNull, ne } from "drizzle-orm";
import * as z from "zod";
import type { WorkerNode } from "@/lib/clouds/controls";
import type { Context } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import type { Db } from "@/lib/platform/db/connection";
import { AppError } from "@/lib/platform/errors";
import { audited, requireNoApply, workloadToChange } from "../store/open-workload";
import { type NodeTask, nodeTasks } from "../tables";

type NewTask = Pick<NodeTask, "kind"> & Partial<Pick<NodeTask, "batchSize" | "size">>;

export async function requireNoTask(db: Db, deploymentId: string): Promise<void> {
  await requireNoApply(db, deploymentId);
  if (await db.$count(nodeTasks, and(eq(nodeTasks.deploymentId, deploymentId), isNull(nodeTasks.finishedAt))))
    throw new AppError("taskInProgress");
}

export async function startTask(
  { db, actor }: Context,
  deploymentId: string,
  task: NewTask,
  nodes: WorkerNode[] = [],
): Promise<void> {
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

const STATES = { pause: "paused", resume: "running", stop: "stopped" } as const;

/** A node whose removal has begun is still replaced. A stop uncordons the one that is being drained. */
export const steerTask = operation({
  route: "PATCH /deployments/{deploymentId}/task",
  summary: "Pause, resume or stop a drain, removal or roll",
  permission: "deploy",
  input: z.object({ deploymentId: z.string(), action: z.enum(["pause", "resume", "stop"]) }),
  async run(ctx, { deploymentId, action }): Promise<void> {
    const workload = await workloadToChange(ctx, deploymentId);
    const open = and(
      eq(nodeTasks.deploymentId, workload.deployment.id),
      isNull(nodeTasks.finishedAt),
      ne(nodeTasks.state, "stopped"),
    );
    await audited(
      ctx,
      workload,
      "node.steer",
      { action },
      async () => void (await ctx.db.update(nodeTasks).set({ state: STATES[action] }).where(open)),
    );
  },
});
