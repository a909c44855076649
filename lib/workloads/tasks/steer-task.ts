import { and, eq, ne } from "drizzle-orm";
import * as z from "zod";
import { type Context, inTransaction } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { toDeployment } from "@/lib/provisioning/access/relations";
import { isPoolTask } from "../core/names";
import { audited, type OpenWorkload, workloadToChange } from "../store/open-workload";
import { type NodeTask, nodeTasks } from "../tables";
import { finishTask, whileOpen } from "./finish-task";
import { currentTasks } from "./tasks";

const Action = z.enum(["pause", "resume", "stop", "abandon", "dismiss"]);
const STATES = { pause: "paused", resume: "running", stop: "stopped" } as const;

async function stopGroupRoll({ controls }: OpenWorkload, { cloudTaskId }: NodeTask): Promise<void> {
  if (!controls.group?.stopRoll || !cloudTaskId) throw new AppError("cannotStopRoll");
  await controls.group.stopRoll(cloudTaskId);
}

async function steer(
  ctx: Context,
  workload: OpenWorkload,
  task: NodeTask,
  action: z.infer<typeof Action>,
): Promise<void> {
  if (action === "dismiss") {
    await ctx.db.update(nodeTasks).set({ dismissed: true }).where(eq(nodeTasks.id, task.id));
  } else if (action === "abandon") {
    await inTransaction(ctx, (tx) => finishTask(tx, task, { state: "stopped" }));
  } else {
    if (action !== "stop" && !isPoolTask(task.kind)) throw new AppError("notSupported");
    if (task.kind === "groupRoll" && task.state !== "stopped") await stopGroupRoll(workload, task);
    await ctx.db
      .update(nodeTasks)
      .set({ state: STATES[action] })
      .where(and(whileOpen(task), ne(nodeTasks.state, "stopped")));
  }
}

export const steerTask = operation({
  route: "PATCH /deployments/{deploymentId}/task",
  summary: "Pause, resume, stop, abandon or dismiss a node task",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: z.object({
    deploymentId: z.string(),
    action: Action.describe(
      "`stop` uncordons what is being drained and sees a removal through. `abandon` ends the task at once, and calls no cloud. `dismiss` takes a failed one off the page",
    ),
    taskId: z
      .string()
      .max(100)
      .optional()
      .describe("By default, a drain, removal or roll, or else the newest"),
  }),
  async run(ctx, { deploymentId, action, taskId }): Promise<void> {
    const workload = await workloadToChange(ctx, deploymentId);
    const named = (await currentTasks(ctx.db, workload.deployment.id)).filter(
      ({ id }) => (taskId ?? id) === id,
    );
    const fitting = named.filter(({ finishedAt }) => (action === "dismiss") === (finishedAt !== null));
    if (action === "dismiss" && named.length > 0 && fitting.length === 0)
      throw new AppError("taskInProgress");
    const task = fitting.find(({ kind }) => isPoolTask(kind) || kind === "groupRoll") ?? fitting[0];
    // It may have finished just now.
    if (task)
      await audited(ctx, workload, "node.steer", { action }, () => steer(ctx, workload, task, action));
  },
});
