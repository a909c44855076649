import { partition } from "es-toolkit";
import { and, eq, isNull, max, sql } from "drizzle-orm";
import { sampleAccounts } from "@/lib/identity/accounts/store";
import { NoInput, operation } from "@/lib/identity/core/operation";
import type { Account } from "@/lib/identity/tables";
import type { Db } from "@/lib/platform/db/connection";
import { countOf, rowsWhere } from "@/lib/platform/db/rows";
import { isSameCurrency } from "@/lib/platform/money";
import { type DeploymentSummary, summariesWhere } from "@/lib/provisioning/store/summaries";
import { deployments } from "@/lib/provisioning/tables";
import { budgets, fleets } from "../tables";
import { type Outlook, outlooksOf } from "./outlook";
import { readReport } from "./reports";

const OPEN_RUNS = 10;
/** A team is large from this many deployments. */
const LARGE_TEAM = 200;
/** The outlooks are stored as the report of this name. */
export const OUTLOOKS = "outlooks";

export interface Headcount {
  sandbox: boolean;
  running: number;
  spot: number;
  unpriced: number;
}

export interface Overview {
  purses: (Outlook & { budget?: string })[];
  /** These add up several currencies, if the team has exchange rates. */
  totals: (Outlook & { budget?: string })[];
  nodes: Headcount[];
  /** These deployments have an open run, or were left incomplete by one. */
  active: DeploymentSummary[];
  sample: Account["sample"];
}

export function headcountsOf(db: Db, teamId: string): Promise<Headcount[]> {
  const { sandbox, running, spot, unpriced } = fleets;
  return db
    .select({ sandbox, running: countOf(running), spot: countOf(spot), unpriced: countOf(unpriced) })
    .from(fleets)
    .where(eq(fleets.teamId, teamId))
    .groupBy(sandbox)
    .orderBy(sandbox);
}

async function isLargeTeam(db: Db, teamId: string): Promise<boolean> {
  const some = await db
    .select({ id: deployments.id })
    .from(deployments)
    .where(and(eq(deployments.teamId, teamId), isNull(deployments.removedAt)))
    .limit(LARGE_TEAM);
  return some.length === LARGE_TEAM;
}

/**
 * A changed deployment changes the forecast, so the stored one is then computed again. For a large team that takes
 * seconds and moves little, so it waits for the next collection.
 */
async function teamOutlooks(db: Db, teamId: string): Promise<Outlook[]> {
  const compute = (): Promise<Outlook[]> => outlooksOf(db, teamId, new Date());
  if (await isLargeTeam(db, teamId)) return readReport(db, teamId, OUTLOOKS, compute);
  const [{ changedAt } = {}] = await db
    .select({ changedAt: max(deployments.updatedAt) })
    .from(deployments)
    .where(eq(deployments.teamId, teamId));
  return readReport(db, teamId, OUTLOOKS, compute, changedAt);
}

export const getOverview = operation({
  route: "GET /overview",
  summary: "Get burn rate, month to date and forecast",
  permission: "read",
  input: NoInput,
  async run(ctx): Promise<Overview> {
    const { db, actor } = ctx;
    const limits = await rowsWhere(
      db,
      budgets,
      eq(budgets.teamId, actor.teamId),
      ...[budgets.deploymentId, budgets.costCentreId, budgets.userId, budgets.firstDay].map(isNull),
    );
    const outlooks = await teamOutlooks(db, actor.teamId);
    const active = await summariesWhere(
      ctx,
      sql`${deployments.id} = any(array(
  select deployment_id from runs where finished_at is null and team_id = ${actor.teamId}
  union select id from deployments where status = 'incomplete' and team_id = ${actor.teamId}))`,
      { limit: OPEN_RUNS },
    );
    const [totals, purses] = partition(
      outlooks.map((outlook) => ({
        ...outlook,
        budget: limits.find((limit) => isSameCurrency(limit, outlook))?.amount,
      })),
      ({ converted }) => Boolean(converted),
    );
    return {
      purses,
      totals,
      nodes: await readReport(db, actor.teamId, "headcounts", () => headcountsOf(db, actor.teamId)),
      active,
      sample: (await sampleAccounts(db, actor.teamId))[0]?.sample ?? null,
    };
  },
});
