import { audit } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import { AppError } from "@/lib/errors";
import { authorize } from "@/lib/teams/roles";
import { finishRun, lockRun, updateRun } from "./store";

/** A running engine is only asked to stop: it first finishes and records the step in flight. */
export async function cancelRun(ctx: Context, runId: unknown): Promise<void> {
  authorize(ctx.actor, "deploy");
  await ctx.db.transaction(async (tx) => {
    const { run } = await lockRun(tx, ctx.actor.teamId, runId);
    if (run.finishedAt) throw new AppError("runFinished");
    await audit(tx, ctx.actor, "run.cancel", run.id);
    if (run.status === "planning" || run.status === "applying") {
      await updateRun(ctx, tx, run.id, { cancelRequestedAt: new Date() });
      await ctx.signals.send(tx, `cancel:${run.id}`);
    } else {
      await finishRun(ctx, tx, run, { status: run.status === "planned" ? "discarded" : "cancelled" });
    }
  });
}
