import { and, desc, eq, getTableColumns, type SQL, sql } from "drizzle-orm";
import { difference, mapValues, omit, pick } from "es-toolkit";
import * as z from "zod";
import { withoutStopped } from "@/lib/blueprints/partial-price";
import { atFullScale } from "@/lib/blueprints/price";
import { monthlyChange } from "@/lib/blueprints/quote-price";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { Category } from "@/lib/blueprints/resource-type";
import { isStillAllowed } from "@/lib/identity/auth/still-allowed";
import type { Context } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { users } from "@/lib/identity/tables";
import { olderThan } from "@/lib/platform/db/rows";
import { AppError, found } from "@/lib/platform/errors";
import type { Money } from "@/lib/platform/money";
import { type CursorPage, cursorPage, IdCursorRequest } from "@/lib/platform/paging";
import { relationToApply } from "../access/relations";
import { type Clearance, clearanceOf } from "../approvals/clearance";
import { isDestructive } from "../core/plan";
import type { Relation } from "../core/relation";
import { withScriptsAsText } from "../core/scripts";
import { teamDeployment } from "../store/deployments";
import { teamRun } from "../store/runs";
import { type DeploymentSummary, summaryOf } from "../store/summaries";
import { type Run, runs } from "../tables";
import { untilIdle } from "./follow-run";
import { canRetry } from "./retry-run";

export interface RunSummary extends Pick<
  Run,
  "id" | "number" | "kind" | "status" | "revision" | "trigger" | "reason" | "tookEffect"
> {
  author: string;
  createdAt: string;
  confirmedAt?: string;
  finishedAt?: string;
  cancelling: boolean;
  /** The run was discarded because an approver rejected it. */
  rejected: boolean;
  /** The sizes that the run changes go back at this time. */
  until?: string;
}

export interface RunView
  extends
    RunSummary,
    Pick<Run, "keepStorage" | "plan" | "priceBefore" | "priceAfter" | "failure" | "recovered" | "logPruned"> {
  deployment: DeploymentSummary;
  /** How the price of a month changes. It is absent unless both prices are wholly known, in one currency. */
  monthlyChange?: Money;
  fullScaleChange?: Money;
  canRetry: boolean;
  authorId: string;
  /** The confirmer needs this relation to the deployment. */
  relationToApply: Relation;
  clearance: Clearance;
  /** Maps each resource type to its category, in the order in which resources are made. */
  categories: Record<string, Category>;
}

/** Gives the newest runs that meet the filter. */
export async function runsWhere(
  { db, actor }: Context,
  filter: SQL | undefined,
  limit = 1,
): Promise<RunSummary[]> {
  const rows = await db
    .select({
      run: omit(getTableColumns(runs), ["plan", "sealedBinding", "sizePricesBefore", "sizePrices"]),
      author: users.name,
      rejected: sql<boolean>`exists (select from reviews where reviews.run_id = runs.id and reviews.kind = 'reject')`,
    })
    .from(runs)
    .innerJoin(users, eq(users.id, runs.createdBy))
    .where(and(eq(runs.teamId, actor.teamId), filter))
    .orderBy(desc(runs.number))
    .limit(limit);
  return rows.map(({ run, author, rejected }) => ({
    ...pick(run, ["id", "number", "kind", "status", "revision", "trigger", "reason", "tookEffect"]),
    author,
    rejected,
    createdAt: run.createdAt.toISOString(),
    confirmedAt: run.confirmedAt?.toISOString(),
    finishedAt: run.finishedAt?.toISOString(),
    until: run.until?.toISOString(),
    cancelling: run.cancelRequestedAt !== null && run.finishedAt === null,
  }));
}

export const listRuns = operation({
  route: "GET /deployments/{deploymentId}/runs",
  summary: "List a deployment's runs, newest first",
  permission: "read",
  input: IdCursorRequest.extend({ deploymentId: z.string() }),
  async run(ctx, { deploymentId, cursor, limit }): Promise<CursorPage<RunSummary>> {
    const { id } = await teamDeployment(ctx, deploymentId);
    const filter = and(eq(runs.deploymentId, id), await olderThan(ctx.db, runs, runs.number, cursor));
    return cursorPage(await runsWhere(ctx, filter, limit + 1), limit);
  },
});

/** The gate counts a stopped machine, because it can be started again. People are shown only what is billed. */
export function billedPrices({
  plan,
  priceBefore,
  priceAfter,
}: Run): Pick<Run, "priceBefore" | "priceAfter"> {
  const stopped = plan?.notes?.stopped;
  if (!stopped || !priceBefore || !priceAfter) return { priceBefore, priceAfter };
  const remade = plan.steps.filter(isDestructive).map(({ name }) => name);
  return {
    priceBefore: withoutStopped(priceBefore, stopped),
    priceAfter: { ...priceAfter, ...withoutStopped(priceAfter, difference(stopped, remade)) },
  };
}

async function viewOf(ctx: Context, id: string): Promise<RunView> {
  const run = await teamRun(ctx, id);
  const deployment = await teamDeployment(ctx, run.deploymentId);
  const blueprint = await loadBlueprint(deployment.blueprintId);
  const { priceBefore, priceAfter } = billedPrices(run);
  return {
    ...found((await runsWhere(ctx, eq(runs.id, run.id)))[0]),
    ...pick(run, ["keepStorage", "failure", "recovered", "logPruned"]),
    plan: run.plan && { ...run.plan, steps: withScriptsAsText(run.plan.steps, blueprint) },
    priceBefore,
    priceAfter,
    ...(priceBefore &&
      priceAfter && {
        monthlyChange: monthlyChange(priceBefore, priceAfter),
        fullScaleChange: monthlyChange(atFullScale(priceBefore), atFullScale(priceAfter)),
      }),
    deployment: await summaryOf(ctx, run.deploymentId),
    canRetry: await canRetry(ctx.db, run),
    authorId: run.createdBy,
    relationToApply: await relationToApply(ctx.db, run, deployment),
    clearance: await clearanceOf(ctx, run, deployment),
    categories: mapValues(blueprint.resourceTypes, ({ category }) => category),
  };
}

export const getRun = operation({
  route: "GET /runs/{runId}",
  summary: "Get a run with its plan, prices and clearance",
  permission: "read",
  input: z.object({
    runId: z.string(),
    wait: z.int().min(0).max(300).default(0).describe("Seconds to wait while a worker has the run"),
  }),
  async run(ctx, { runId, wait }): Promise<RunView> {
    if (wait) {
      await untilIdle(ctx, runId, wait);
      if (!(await isStillAllowed(ctx.db, ctx.actor))) throw new AppError("badToken");
    }
    // One snapshot is read, so that a status never arrives without its plan or failure.
    return ctx.db.transaction((db) => viewOf({ ...ctx, db }, runId), {
      isolationLevel: "repeatable read",
      accessMode: "read only",
    });
  },
});
