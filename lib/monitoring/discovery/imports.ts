import { and, eq, isNull, like, lt, not, or, type SQL, sql } from "drizzle-orm";
import { range } from "es-toolkit";
import type { Failure } from "@/lib/engine/types";
import { type Context, inTransaction, type Services } from "@/lib/identity/core/context";
import { authorize } from "@/lib/identity/core/roles";
import { accounts } from "@/lib/identity/tables";
import { roleOf } from "@/lib/identity/teams/members";
import type { Db } from "@/lib/platform/db/connection";
import { rowWhere } from "@/lib/platform/db/rows";
import { found, ifRefused, type Problem } from "@/lib/platform/errors";
import { DeploymentName } from "@/lib/provisioning/core/deployment-name";
import { RUN_STATES } from "@/lib/provisioning/core/run-states";
import { isAbandonedImport } from "@/lib/provisioning/deployments/create-deployment";
import { prepareImport, type RunStarter } from "@/lib/provisioning/deployments/plan-import";
import { confirmRun } from "@/lib/provisioning/runs/confirm-run";
import { retryRun } from "@/lib/provisioning/runs/retry-run";
import { teamDeploymentsWhere } from "@/lib/provisioning/store/summaries";
import { deployments, type Run, runs } from "@/lib/provisioning/tables";
import { type FoundResource, pendingImports } from "../tables";

/** This limit leaves room in the team's queue for other people's runs. */
const MAX_OPEN_IMPORTS = 4;
/** An import that is interrupted this often is given up, because it may be what crashes the worker. */
const MAX_TRIES = 3;

export interface ImportProgress {
  /** An import is `held` while its plan waits for a person, such as an approver. */
  state: "waiting" | "working" | "held" | "failed";
  runId: string | null;
  problem: Problem | null;
  failure: Failure | null;
}

type Pending = typeof pendingImports.$inferSelect;

interface ImportRow {
  pending: Pending;
  run: Pick<Run, "status" | "failure"> | null;
}

function rowsOf(db: Db, accountId: string): Promise<ImportRow[]> {
  return db
    .select({ pending: pendingImports, run: { status: runs.status, failure: runs.failure } })
    .from(pendingImports)
    .leftJoin(runs, eq(runs.id, pendingImports.runId))
    .where(eq(pendingImports.accountId, accountId))
    .orderBy(pendingImports.resourceId);
}

function stateOf({ pending: { problem, tries }, run }: ImportRow): ImportProgress["state"] | "done" {
  if (!run) return problem ? "failed" : "waiting";
  if (run.status === "succeeded") return "done";
  if (run.status === "interrupted" && !problem && tries < MAX_TRIES) return "waiting";
  if (RUN_STATES[run.status].stage === "finished") return "failed";
  return run.status === "planned" && problem ? "held" : "working";
}

export async function importProgress(db: Db, accountId: string): Promise<Map<string, ImportProgress>> {
  const progress = new Map<string, ImportProgress>();
  for (const row of await rowsOf(db, accountId)) {
    const { resourceId, runId, problem } = row.pending;
    const state = stateOf(row);
    const failure = state === "failed" ? (row.run?.failure ?? null) : null;
    if (state !== "done") progress.set(resourceId, { state, runId, problem, failure });
  }
  return progress;
}

/** Turns the resource's name into a valid deployment name, and numbers it if that is taken. */
async function freeName(ctx: Context, { name, blueprintId }: FoundResource): Promise<string> {
  const plain = name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-")
    .replace(/^[^a-z]+/, "")
    .slice(0, 35)
    .replace(/-$/, "");
  const base = DeploymentName.safeParse(plain).data ?? String(blueprintId);
  const rows = await ctx.db
    .select({ name: deployments.name })
    .from(deployments)

    .where(teamDeploymentsWhere(ctx, and(like(deployments.name, `${base}%`), not(isAbandonedImport))));
  const candidates = range(rows.length + 1).map((index) => (index ? `${base}-${index + 1}` : base));
  return found(candidates.find((candidate) => !rows.some((row) => row.name === candidate)));
}

/** An import that was interrupted goes on in the deployment that it began. */
async function starterOf(ctx: Context, pending: Pending): Promise<RunStarter> {
  const { accountId, resource, resourceId, expiresInDays, runId } = pending;
  authorize(ctx.actor, "operate");
  if (runId) return (ctx) => retryRun(ctx, runId);
  return prepareImport(ctx, {
    accountId,
    resourceId,
    expiresInDays,
    blueprintId: String(resource.blueprintId),
    region: resource.region,
    name: await freeName(ctx, resource),
  });
}

/** Starts the next imports and confirms those that are planned, each as the person who asked. Clusters go before their pools. */
export async function advanceImports(services: Services, accountId: string): Promise<void> {
  const { db } = services;
  const account = await rowWhere(db, accounts, eq(accounts.id, accountId));
  if (!account) return;
  const rows = (await rowsOf(db, accountId)).map((row) => ({ ...row, state: stateOf(row) }));
  const open = rows.filter(({ state }) => state === "waiting" || state === "working");
  const own = ({ resourceId }: Pending): SQL | undefined =>
    and(eq(pendingImports.accountId, accountId), eq(pendingImports.resourceId, resourceId));

  async function asRequester(pending: Pending, work: (ctx: Context) => Promise<unknown>): Promise<void> {
    const { teamId } = found(account);
    const role = (await roleOf(db, teamId, pending.userId)) ?? "viewer";
    await work({ ...services, actor: { teamId, userId: pending.userId, role } }).catch(
      ifRefused(async (problem) => {
        // A full queue is no failure, because the import is tried again once it has room.
        if (problem.code === "tooManyRuns") return;
        await db
          .update(pendingImports)
          .set({ problem })
          // Another worker may have started the import meanwhile, which would explain the refusal.
          .where(and(own(pending), sql`run_id is not distinct from ${pending.runId}`));
        await services.jobs.enqueue(db, "imports", { accountId });
      }),
    );
  }

  for (const { pending, run, state } of rows) {
    if (state === "done") await db.delete(pendingImports).where(own(pending));
    if (state === "working" && run?.status === "planned")
      await asRequester(pending, (ctx) => confirmRun(ctx, { runId: String(pending.runId) }));
  }
  const ready = open.filter(
    ({ state, pending }) =>
      state === "waiting" && !open.some((other) => other.pending.resourceId === pending.resource.parentId),
  );
  const freeSlots = MAX_OPEN_IMPORTS - open.filter(({ state }) => state === "working").length;
  for (const { pending } of ready.slice(0, Math.max(0, freeSlots))) {
    await asRequester(pending, async (ctx) => {
      const start = await starterOf(ctx, pending);
      // Both happen in one transaction, so that a crash cannot leave a run that the import does not know.
      await inTransaction(ctx, async (ctx) => {
        const { runId } = await start(ctx);
        await ctx.db
          .update(pendingImports)
          .set({ runId, tries: pending.tries + 1, problem: null })
          .where(own(pending));
      });
    });
  }
}

export async function queueOpenImports({ db, jobs }: Services): Promise<void> {
  const interrupted = and(eq(runs.status, "interrupted"), lt(pendingImports.tries, MAX_TRIES));
  const open = await db
    .selectDistinct({ accountId: pendingImports.accountId })
    .from(pendingImports)
    .leftJoin(runs, eq(runs.id, pendingImports.runId))
    .where(and(isNull(pendingImports.problem), or(isNull(runs.finishedAt), interrupted)));
  for (const payload of open) await jobs.enqueue(db, "imports", payload);
}
