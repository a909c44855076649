import { and, desc, eq, type SQL } from "drizzle-orm";
import { pick } from "es-toolkit";
import { type Clearance, clearanceOf } from "@/lib/approvals/clearance";
import type { Context } from "@/lib/context";
import { type Run, runs, users } from "@/lib/db/schema";
import { type DeploymentSummary, summaryOf } from "@/lib/deployments/summaries";
import { found } from "@/lib/errors";
import { authorize } from "@/lib/teams/roles";
import { canRetry } from "./retry-run";
import { lockRun } from "./store";

export interface RunSummary extends Pick<Run, "id" | "number" | "kind" | "status" | "revision" | "trigger"> {
  author: string;
  createdAt: string;
  confirmedAt?: string;
  finishedAt?: string;
  cancelling: boolean;
}

export interface RunView
  extends
    RunSummary,
    Pick<Run, "plan" | "priceBefore" | "priceAfter" | "failure" | "recovered" | "logPruned"> {
  deployment: DeploymentSummary;
  canRetry: boolean;
  authorId: string;
  clearance: Clearance;
}

async function summariesWhere({ db, actor }: Context, filter: SQL): Promise<RunSummary[]> {
  authorize(actor, "read");
  const { id, number, kind, status, revision, createdAt, confirmedAt, finishedAt, cancelRequestedAt } = runs;
  const rows = await db
    .select({
      id,
      number,
      kind,
      status,
      revision,
      createdAt,
      confirmedAt,
      finishedAt,
      cancelRequestedAt,
      author: users.name,
      trigger: runs.trigger,
    })
    .from(runs)
    .innerJoin(users, eq(users.id, runs.createdBy))
    .where(and(eq(runs.teamId, actor.teamId), filter))
    .orderBy(desc(runs.number));
  return rows.map(({ cancelRequestedAt, ...run }) => ({
    ...run,
    createdAt: run.createdAt.toISOString(),
    confirmedAt: run.confirmedAt?.toISOString(),
    finishedAt: run.finishedAt?.toISOString(),
    cancelling: cancelRequestedAt !== null && run.finishedAt === null,
  }));
}

export function listRuns(ctx: Context, deploymentId: string): Promise<RunSummary[]> {
  return summariesWhere(ctx, eq(runs.deploymentId, deploymentId));
}

export async function getRun(ctx: Context, id: unknown): Promise<RunView> {
  authorize(ctx.actor, "read");
  // Under the deployment's lock, so that a status never arrives without the plan or failure that goes with it.
  return ctx.db.transaction(async (db) => {
    const { run, deployment } = await lockRun(db, ctx.actor.teamId, id);
    return {
      ...found((await summariesWhere({ ...ctx, db }, eq(runs.id, run.id)))[0]),
      ...pick(run, ["plan", "priceBefore", "priceAfter", "failure", "recovered", "logPruned"]),
      deployment: await summaryOf({ ...ctx, db }, run.deploymentId),
      canRetry: await canRetry(db, run),
      authorId: run.createdBy,
      clearance: await clearanceOf(db, run, deployment),
    };
  });
}
