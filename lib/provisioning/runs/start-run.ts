import { and, eq, inArray, isNull } from "drizzle-orm";
import { audit } from "@/lib/identity/audit/audit";
import type { Context } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { AppError } from "@/lib/platform/errors";
import { isDestructive } from "../core/plan";
import { canMove, QUEUED } from "../core/run-states";
import { teamDeployment } from "../store/deployments";
import { lastConfirmedRun, lockOpenRun, stopRun } from "../store/runs";
import { type Deployment, type Run, runs } from "../tables";

export interface StartedRun {
  runId: string;
  deploymentId: string;
  revision: number;
}

type RunRequest = Pick<Run, "deploymentId" | "kind" | "revision"> &
  Partial<
    Pick<
      Run,
      "keepStorage" | "imports" | "refresh" | "trigger" | "reason" | "snapshotId" | "until" | "standing"
    >
  >;

/** A plan that nobody confirmed gives way. A run that a worker holds does not. */
export async function discardOpenPlan(ctx: Context, deploymentId: string): Promise<void> {
  const open = await lockOpenRun(ctx.db, deploymentId);
  if (!open) return;
  if (!canMove(open.status, "discarded"))
    throw new AppError("runInProgress", { params: { number: open.number } });
  await stopRun(ctx, open);
}

/** A timer's run is never refused: it may be the one that stops a bill. */
export async function requireRoomInQueue({ db, actor, settings }: Context): Promise<void> {
  const limit = settings.SLIPWAY_MAX_QUEUED_RUNS;
  const waiting = and(eq(runs.teamId, actor.teamId), isNull(runs.finishedAt), inArray(runs.status, QUEUED));
  if (!actor.system && (await db.$count(runs, waiting)) >= limit)
    throw new AppError("tooManyRuns", { params: { limit } });
}

/** The state lacks nodes that were changed by hand, and an addon's uninstalling if no deletion followed. */
export async function stateLags(db: Db, { id, staleState, status }: Deployment): Promise<boolean> {
  if (staleState || status !== "incomplete") return staleState;
  const last = await lastConfirmedRun(db, id);
  return last?.status !== "succeeded" && (last?.plan?.steps.some(isDestructive) ?? false);
}

/** The caller has authorised the actor and holds the deployment's lock. */
export async function startRun(ctx: Context, request: RunRequest): Promise<StartedRun> {
  const { deploymentId } = request;
  // The plan would start from a size that a node task is about to change.
  if (request.kind === "deploy" && (await ctx.activityOf(ctx.db, deploymentId)).resizing)
    throw new AppError("taskInProgress");
  await discardOpenPlan(ctx, deploymentId);
  await requireRoomInQueue(ctx);
  const id = crypto.randomUUID();
  const number = (await ctx.db.$count(runs, eq(runs.deploymentId, deploymentId))) + 1;
  const refresh =
    request.refresh ||
    (request.kind === "deploy" && (await stateLags(ctx.db, await teamDeployment(ctx, deploymentId))));
  await ctx.db
    .insert(runs)
    .values({ ...request, refresh, id, number, teamId: ctx.actor.teamId, createdBy: ctx.actor.userId });
  await audit(ctx.db, ctx.actor, "run.plan", id, {
    ...request,
    number,
    until: request.until?.toISOString(),
    standing: undefined,
    reason: request.reason?.params,
    imports: request.imports?.map(({ id }) => id),
  });
  await ctx.signals.send(ctx.db, "jobs:runs");
  return { runId: id, deploymentId, revision: request.revision };
}
