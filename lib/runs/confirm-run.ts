import * as z from "zod";
import { audit } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import { isSameName } from "@/lib/deployments/name";
import { AppError, invalid } from "@/lib/errors";
import { parseInput } from "@/lib/input";
import { authorize } from "@/lib/teams/roles";
import { needsTypedName } from "./status";
import { lockRun, updateRun } from "./store";

const ConfirmRequest = z.object({ runId: z.string(), typedName: z.string().max(200).default("") });

export async function confirmRun(ctx: Context, raw: unknown): Promise<void> {
  authorize(ctx.actor, "deploy");
  const { runId, typedName } = parseInput(ConfirmRequest, raw);
  await ctx.db.transaction(async (tx) => {
    const { run, deployment } = await lockRun(tx, ctx.actor.teamId, runId);
    if (run.status !== "planned" || !run.plan) throw new AppError("runNotPlanned");
    if (needsTypedName(run.plan) && !isSameName(typedName, deployment.name)) {
      throw invalid([{ path: "typedName", code: "typeName", params: { name: deployment.name } }]);
    }
    await updateRun(ctx, tx, run.id, {
      status: "applyQueued",
      confirmedBy: ctx.actor.userId,
      confirmedAt: new Date(),
    });
    await audit(tx, ctx.actor, "run.confirm", run.id);
    await ctx.jobs.enqueueRun(tx, run.id);
  });
}
