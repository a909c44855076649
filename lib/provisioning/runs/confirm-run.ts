import * as z from "zod";
import { operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { toApplyRun } from "../access/relations";
import { canMove } from "../core/run-states";
import { passGate } from "../gate/gate";
import { describeRun } from "../gate/runs";
import { recordChange } from "../store/notify";
import { lockOpenRun, moveRun, teamRun } from "../store/runs";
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
  async run(ctx, { runId, typedName, endJobs }): Promise<void> {
    const run = await teamRun(ctx, runId);
    const onJobs = endJobs ? "end" : null;
    await passGate(ctx, run.deploymentId, {
      typedName,
      async describe(ctx, deployment) {
        const open = await lockOpenRun(ctx.db, deployment.id);
        if (open?.id !== run.id || !canMove(open.status, "applyQueued")) throw new AppError("runNotPlanned");
        return describeRun(ctx, { ...open, onJobs }, deployment, "person");
      },
      async record(ctx, deployment) {
        await requireRoomInQueue(ctx);
        await moveRun(ctx, run, "applyQueued", {
          confirmedBy: ctx.actor.userId,
          confirmedAt: new Date(),
          onJobs,
        });
        await recordChange(ctx, deployment, "run.confirm", endJobs ? { endJobs } : {}, run.id);
      },
    });
  },
});
