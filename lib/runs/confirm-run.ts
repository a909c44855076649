import * as z from "zod";
import { clearanceOf, requireCleared } from "@/lib/approvals/clearance";
import type { Context } from "@/lib/context";
import { dependentsOf } from "@/lib/deployments/dependents";
import { requireTypedName } from "@/lib/deployments/name";
import { requireUnclaimed } from "@/lib/deployments/plan-import";
import { AppError } from "@/lib/errors";
import { parseInput } from "@/lib/input";
import { authorize } from "@/lib/teams/roles";
import { requireRoomInQueue } from "./start-run";
import { deletesMachinesOrData, doomedIds, needsTypedName } from "./status";
import { lockRun, queueApply } from "./store";

export const ConfirmRequest = z.object({ runId: z.string(), typedName: z.string().max(200).default("") });

export async function confirmRun(ctx: Context, raw: unknown): Promise<void> {
  authorize(ctx.actor, "deploy");
  const { runId, typedName } = parseInput(ConfirmRequest, raw);
  await ctx.db.transaction(async (tx) => {
    const { run, deployment } = await lockRun(tx, ctx.actor.teamId, runId);
    if (run.status !== "planned" || !run.plan) throw new AppError("runNotPlanned");
    if (deployment.protected && deletesMachinesOrData(run.plan)) throw new AppError("protected");
    requireCleared(await clearanceOf(tx, run, deployment));
    if (needsTypedName(run.plan)) requireTypedName(typedName, deployment.name);
    const dependents = await dependentsOf(tx, deployment, doomedIds(run.plan));
    if (dependents.length > 0)
      throw new AppError("hasDependents", {
        params: { names: dependents.map(({ name }) => name).join(", ") },
      });
    if (run.kind === "import") await requireUnclaimed(tx, run.teamId, run.imports, deployment.id);
    await requireRoomInQueue(ctx, tx);
    await queueApply(ctx, tx, run, ctx.actor);
  });
}
