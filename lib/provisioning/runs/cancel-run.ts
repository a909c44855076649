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
  atomic: true,
  async run(ctx, runId): Promise<void> {
    const { run } = await lockRun(ctx, runId);
    if (run.finishedAt) throw new AppError("runFinished");
    await audit(ctx.db, ctx.actor, "run.cancel", run.id);
    if (WORKING.includes(run.status)) {
      await updateRun(ctx, run.id, { cancelRequestedAt: new Date() });
      await ctx.signals.send(ctx.db, `cancel:${run.id}`);
    } else {
      await moveRun(ctx, run, canMove(run.status, "discarded") ? "discarded" : "cancelled");
    }
  },
});
