import * as z from "zod";
import { operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { toApplyRun } from "../access/relations";
import { clearanceOf } from "../approvals/clearance";
import { requireTypedName } from "../core/deployment-name";
import { needsTypedName } from "../core/plan";
import { canMove } from "../core/run-states";
import { lockBudgets } from "../guardrails/spending";
import { recordChange } from "../store/notify";
import { lockRun, queueApply } from "../store/runs";
import { requireRoomInQueue } from "./start-run";

export const confirmRun = operation({
  route: "POST /runs/{runId}/confirm",
  summary: "Apply a plan",
  permission: "deploy",
  relation: toApplyRun,
  input: z.object({
    runId: z.string(),
    typedName: z.string().max(200).default(""),
    endJobs: z.boolean().default(false).describe("Agrees that the plan ends running jobs"),
  }),
  atomic: true,
  async run(ctx, { runId, typedName, endJobs }): Promise<void> {
    const { run, deployment } = await lockRun(ctx, runId);
    if (!canMove(run.status, "applyQueued") || !run.plan) throw new AppError("runNotPlanned");
    await lockBudgets(ctx.db, run.teamId);
    const onJobs = endJobs ? "end" : null;
    const [blocker] = (await clearanceOf(ctx, { ...run, onJobs }, deployment)).blockers;
    if (blocker) throw new AppError(blocker.code, blocker);
    if (needsTypedName(run.plan)) requireTypedName(typedName, deployment.name);
    await requireRoomInQueue(ctx);
    await queueApply(ctx, run, ctx.actor.userId, onJobs);
    await recordChange(ctx, deployment, "run.confirm", endJobs ? { endJobs } : {}, run.id);
  },
});
