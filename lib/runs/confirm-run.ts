import * as z from "zod";
import { clearanceOf, requireCleared } from "@/lib/approvals/clearance";
import { audit } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import { dependentsOf } from "@/lib/deployments/dependents";
import { requireTypedName } from "@/lib/deployments/name";
import { requireUnclaimed } from "@/lib/deployments/plan-import";
import { AppError } from "@/lib/errors";
import { parseInput } from "@/lib/input";
import { authorize } from "@/lib/teams/roles";
import { doomedIds, needsTypedName } from "./status";
import { lockRun, updateRun } from "./store";

export const ConfirmRequest = z.object({ runId: z.string(), typedName: z.string().max(200).default("") });

export async function confirmRun(ctx: Context, raw: unknown): Promise<void> {
  authorize(ctx.actor, "deploy");
  const { runId, typedName } = parseInput(ConfirmRequest, raw);
  await ctx.db.transaction(async (tx) => {
    const { run, deployment } = await lockRun(tx, ctx.actor.teamId, runId);
    if (run.status !== "planned" || !run.plan) throw new AppError("runNotPlanned");
    requireCleared(await clearanceOf(tx, run, deployment));
    if (needsTypedName(run.plan)) requireTypedName(typedName, deployment.name);
    const dependents = await dependentsOf(tx, deployment, doomedIds(run.plan));
    if (dependents.length > 0)
      throw new AppError("hasDependents", {
        params: { names: dependents.map(({ name }) => name).join(", ") },
      });
    if (run.kind === "import") await requireUnclaimed(tx, run.teamId, run.imports, deployment.id);
    await updateRun(ctx, tx, run.id, {
      status: "applyQueued",
      confirmedBy: ctx.actor.userId,
      confirmedAt: new Date(),
    });
    await audit(tx, ctx.actor, "run.confirm", run.id);
    await ctx.jobs.enqueue(tx, "runs", { runId: run.id });
  });
}
