import { audit } from "@/lib/identity/audit/audit";
import { Id, operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { toRun } from "../access/relations";
import { recordChange } from "../store/notify";
import { lockRun, stopRun } from "../store/runs";

export const cancelRun = operation({
  route: "POST /runs/{runId}/cancel",
  summary: "Cancel a run, or discard its plan",
  permission: "deploy",
  relation: toRun,
  input: Id,
  atomic: true,
  async run(ctx, runId): Promise<void> {
    const { run, deployment } = await lockRun(ctx, runId);
    if (run.finishedAt) throw new AppError("runFinished");
    await (run.confirmedAt || run.trigger
      ? recordChange(ctx, deployment, "run.cancel", {}, run.id)
      : audit(ctx.db, ctx.actor, "run.cancel", run.id));
    await stopRun(ctx, run);
  },
});
