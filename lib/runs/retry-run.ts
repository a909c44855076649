import { and, eq, gt, ne } from "drizzle-orm";
import { pick } from "es-toolkit";
import type { Context } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { type Run, runs } from "@/lib/db/schema";
import { AppError } from "@/lib/errors";
import { authorize } from "@/lib/teams/roles";
import { type StartedRun, startRun } from "./start-run";
import { isRetryable } from "./status";
import { lockRun } from "./store";

/** Once a later run has started, trying an old one again would undo that. */
export async function canRetry(db: Db, run: Run): Promise<boolean> {
  const later = and(
    eq(runs.deploymentId, run.deploymentId),
    gt(runs.number, run.number),
    ne(runs.status, "discarded"),
    ne(runs.kind, "recover"),
  );
  return isRetryable(run.status) && (await db.$count(runs, later)) === 0;
}

/** Plans the same goal again from what exists now. */
export async function retryRun(ctx: Context, runId: unknown): Promise<StartedRun> {
  authorize(ctx.actor, "deploy");
  return ctx.db.transaction(async (tx) => {
    const { run, deployment } = await lockRun(tx, ctx.actor.teamId, runId);
    if (!(await canRetry(tx, run))) throw new AppError("nothingToRetry");
    if (deployment.protected && run.kind === "destroy") throw new AppError("protected");
    return startRun(
      ctx,
      tx,
      pick(run, ["deploymentId", "kind", "revision", "keepStorage", "imports", "refresh"]),
    );
  });
}
