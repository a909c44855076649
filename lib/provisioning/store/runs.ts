import { and, desc, eq, getTableColumns, inArray, isNotNull, isNull, sql, type SQL } from "drizzle-orm";
import { compact } from "es-toolkit";
import { audit } from "@/lib/identity/audit/audit";
import {
  asSystem,
  type Context,
  type InTeam,
  inTransaction,
  type Services,
} from "@/lib/identity/core/context";
import type { Role } from "@/lib/identity/core/role-names";
import { members, users } from "@/lib/identity/tables";
import { nameOfUser } from "@/lib/identity/teams/members";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import { canMove, CONFIRMED, RUN_STATES, type RunStatus, WORKING } from "../core/run-states";
import { type Deployment, deployments, reviews, type Run, runs } from "../tables";
import { lockDeployment } from "./deployments";
import { notifyAbout } from "./notify";

/** A status changes only through `moveRun`, or when a worker claims the run. */
type RunChanges = Partial<Omit<Run, "status" | "finishedAt">>;

export async function teamRun({ db, actor }: InTeam, id: string): Promise<Run> {
  const own = and(eq(runs.id, parseId(id)), eq(runs.teamId, actor.teamId));
  return found((await db.select().from(runs).where(own))[0]);
}

/** Takes the deployment's lock, then reads the run as it is under that lock. */
export async function lockRun(ctx: InTeam, id: string): Promise<{ run: Run; deployment: Deployment }> {
  const { id: runId, deploymentId } = await teamRun(ctx, id);
  const deployment = await lockDeployment(ctx, deploymentId);
  // A worker claims a run without the deployment's lock, and passes over one whose row is held.
  const [run] = await ctx.db.select().from(runs).where(eq(runs.id, runId)).for("no key update");
  return { run: found(run), deployment };
}

/** Gives the newest of a deployment's runs that meets the condition. */
export async function lastRun(
  db: Db,
  deploymentId: string,
  condition: SQL | undefined,
): Promise<Run | undefined> {
  const own = and(eq(runs.deploymentId, deploymentId), condition);
  return (await db.select().from(runs).where(own).orderBy(desc(runs.number)).limit(1))[0];
}

export function lastConfirmedRun(db: Db, deploymentId: string, condition?: SQL): Promise<Run | undefined> {
  return lastRun(db, deploymentId, and(isNotNull(runs.confirmedAt), condition));
}

/** Gives the run that is being applied or waits for a slot, if there is one. */
export function runInApply(db: Db, deploymentId: string): Promise<Run | undefined> {
  return lastRun(db, deploymentId, and(isNull(runs.finishedAt), inArray(runs.status, CONFIRMED)));
}

/** Works on each open run that meets the condition, and still does under its lock. One failure stops no other. */
export async function forEachOpenRun(
  services: Services,
  condition: SQL | undefined,
  work: (ctx: Context, run: Run) => Promise<void>,
): Promise<void> {
  const matching = and(isNull(runs.finishedAt), condition);
  for (const { id, teamId, createdBy } of await services.db.select().from(runs).where(matching))
    await inTransaction(asSystem(services, teamId, createdBy), async (ctx) => {
      const { run } = await lockRun(ctx, id);
      if (await ctx.db.$count(runs, and(eq(runs.id, id), matching))) await work(ctx, run);
    }).catch((err) => services.log.error({ err, runId: id }, "A run could not be moved on"));
}

/** Finds the run that left a deployment incomplete, unless a budget began it. Any next run would finish it. */
export async function stoppedRun(db: Db, { id, status }: Deployment): Promise<Run | undefined> {
  if (status !== "incomplete") return undefined;
  const last = await lastConfirmedRun(db, id);
  if (last?.trigger !== "budget") return last;
  const before = await lastConfirmedRun(
    db,
    id,
    sql`(${runs.trigger} is distinct from 'budget' or ${runs.status} = 'succeeded')`,
  );
  return before?.status === "succeeded" ? undefined : before;
}

export async function updateRun({ db, signals }: Services, id: string, changes: RunChanges): Promise<void> {
  await db.update(runs).set(changes).where(eq(runs.id, id));
  await signals.send(db, `run:${id}`);
}

export async function moveRun(
  services: Services,
  run: Run,
  status: RunStatus,
  changes: RunChanges = {},
): Promise<void> {
  if (!canMove(run.status, status)) throw new Error(`A run cannot go from ${run.status} to ${status}`);
  const { id, teamId, deploymentId, number, createdBy } = run;
  const { stage } = RUN_STATES[status];
  const ending = stage === "finished" && { sealedBinding: null, finishedAt: new Date() };
  await services.db
    .update(runs)
    .set({ ...changes, ...ending, status })
    .where(eq(runs.id, id));
  await services.signals.send(services.db, `run:${id}`);
  if (stage === "queued") await services.signals.send(services.db, "jobs:runs");
  if (ending) await audit(services.db, { teamId }, "run.finish", id, { status });
  if (status === "interrupted" || (status === "failed" && (run.confirmedAt || run.trigger))) {
    const holding = and(
      eq(deployments.id, deploymentId),
      eq(deployments.status, "incomplete"),
      sql`resources <> '[]'`,
    );
    const billed =
      status === "interrupted"
        ? Boolean(run.confirmedAt)
        : (await services.db.$count(deployments, holding)) > 0;
    await notifyAbout(services, deploymentId, {
      kind: "runFailed",
      path: `/runs/${id}`,
      params: {
        number,
        reason: changes.failure?.code ?? changes.failure?.reason ?? "unknown",
        billed: String(billed),
      },
      audience: { people: compact([createdBy, run.confirmedBy]), role: "admin" },
    });
  }
}

export function bindingOwner(runId: string): string {
  return `binding:${runId}`;
}

/** The caller holds the deployment's lock. */
export async function lockOpenRun(db: Db, deploymentId: string): Promise<Run | undefined> {
  const open = and(eq(runs.deploymentId, deploymentId), isNull(runs.finishedAt));
  return (await db.select().from(runs).where(open).for("no key update"))[0];
}

/** A running engine is only asked to stop: it first finishes and records the step in flight. */
export async function stopRun(ctx: Context, run: Run): Promise<void> {
  if (WORKING.includes(run.status)) {
    await updateRun(ctx, run.id, { cancelRequestedAt: new Date() });
    return ctx.signals.send(ctx.db, `cancel:${run.id}`);
  }
  if (!canMove(run.status, "discarded")) return moveRun(ctx, run, "cancelled");
  await moveRun(ctx, run, "discarded");
  const { system, userId } = ctx.actor;
  if (run.trigger || (!system && userId === run.createdBy)) return;
  await notifyAbout(ctx, run.deploymentId, {
    kind: "planDiscarded",
    path: `/runs/${run.id}`,
    params: {
      number: run.number,
      timer: String(Boolean(system)),
      by: system ? "" : await nameOfUser(ctx.db, userId),
    },
    audience: { people: [run.createdBy] },
  });
}

export type Review = typeof reviews.$inferSelect & { author: string; role: Role | null };

/** Lists a run's reviews, oldest first, each with its author's present role. */
export function reviewsOf(db: Db, { id, teamId }: Run): Promise<Review[]> {
  return db
    .select({ ...getTableColumns(reviews), author: users.name, role: members.role })
    .from(reviews)
    .innerJoin(users, eq(users.id, reviews.userId))
    .leftJoin(members, and(eq(members.userId, reviews.userId), eq(members.teamId, teamId)))
    .where(eq(reviews.runId, id))
    .orderBy(reviews.createdAt);
}
