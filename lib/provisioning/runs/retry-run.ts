import { and, eq, gt, ne } from "drizzle-orm";
import { Id, operation } from "@/lib/identity/core/operation";
import type { Db } from "@/lib/platform/db/connection";
import { AppError } from "@/lib/platform/errors";
import { toRetryRun } from "../access/relations";
import { RUN_STATES } from "../core/run-states";
import { lockRun } from "../store/runs";
import { type Run, runs } from "../tables";
import { type StartedRun, startRun } from "./start-run";

/** Once a later run has started, trying an old one again would undo that. */
export async function canRetry(db: Db, run: Run): Promise<boolean> {
  const later = and(
    eq(runs.deploymentId, run.deploymentId),
    gt(runs.number, run.number),
    ne(runs.status, "discarded"),
    run.snapshotId ? undefined : ne(runs.kind, "recover"),
  );
  // An import has no spec to edit, so this is the only way to take it up again.
  const resumable = run.kind === "import" && run.status === "discarded";
  return (resumable || Boolean(RUN_STATES[run.status].retryable)) && (await db.$count(runs, later)) === 0;
}

/** Plans the same goal again from what exists now. */
export const retryRun = operation({
  route: "POST /runs/{runId}/retry",
  summary: "Plan a failed run again",
  permission: "deploy",
  relation: toRetryRun,
  input: Id,
  atomic: true,
  async run(ctx, runId): Promise<StartedRun> {
    const { run, deployment } = await lockRun(ctx, runId);
    if (!(await canRetry(ctx.db, run))) throw new AppError("nothingToRetry");
    if (deployment.protected && run.kind === "destroy") throw new AppError("protected");
    const { deploymentId, kind, revision, keepStorage, imports, refresh, snapshotId, until } = run;
    return startRun(ctx, { deploymentId, kind, revision, keepStorage, imports, refresh, snapshotId, until });
  },
});
