import { audit } from "@/lib/identity/audit/audit";
import { Id, operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { canMove, WORKING } from "../core/run-states";
import { lockRun, moveRun, updateRun } from "../store/runs";

/** A running engine is only asked to stop: it first finishes and records the step in flight. */
export const cancelRun = operation({
  route: "POST /runs/{runId}/cancel",
  summary: "Cancel a run, or discard its plan",
  permission: "deploy",
  input: Id,
  async run(ctx, runId): Promise<void> {
    await ctx.db.transaction(async (tx) => {
      const { run } = await lockRun(tx, ctx.actor.teamId, runId);
      if (run.finishedAt) throw new AppError("runFinished");
      await audit(tx, ctx.actor, "run.cancel", run.id);
      if (WORKING.includes(run.status)) {
        await updateRun(ctx, tx, run.id, { cancelRequestedAt: new Date() });
        await ctx.signals.send(tx, `cancel:${run.id}`);
      } else {
        await moveRun(ctx, tx, run, canMove(run.status, "discarded") ? "discarded" : "cancelled");
      }
    });
  },
});
