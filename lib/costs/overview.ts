import { and, eq, isNull, sql } from "drizzle-orm";
import type { Context } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { countOf } from "@/lib/db/rows";
import { type Account, budgets, deployments, fleets } from "@/lib/db/schema";
import { type DeploymentSummary, summariesWhere } from "@/lib/deployments/summaries";
import { isSamePurse } from "@/lib/money";
import { sampleAccounts } from "@/lib/sample/sample-fleet";
import { authorize } from "@/lib/teams/roles";
import { type Outlook, teamOutlooks } from "./outlook";
import { reported } from "./reports";

const OPEN_RUNS = 10;

export interface Headcount {
  sandbox: boolean;
  running: number;
  spot: number;
  unpriced: number;
}

export interface Overview {
  purses: (Outlook & { budget?: string })[];
  nodes: Headcount[];
  /** Those with an open run, or left incomplete by one. */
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

export async function getOverview(ctx: Context): Promise<Overview> {
  const { db, actor } = ctx;
  authorize(actor, "read");
  const limits = await db
    .select()
    .from(budgets)
    .where(and(eq(budgets.teamId, actor.teamId), isNull(budgets.deploymentId)));
  const outlooks = await teamOutlooks(db, actor.teamId);
  const active = await summariesWhere(
    ctx,
    sql`${deployments.id} = any(array(
  select deployment_id from runs where finished_at is null and team_id = ${actor.teamId}
  union select id from deployments where status = 'incomplete' and team_id = ${actor.teamId}))`,
    1,
    OPEN_RUNS,
  );
  return {
    purses: outlooks.map((outlook) => ({
      ...outlook,
      budget: limits.find((limit) => isSamePurse(limit, outlook))?.monthly,
    })),
    nodes: await reported(db, actor.teamId, "headcounts", () => headcountsOf(db, actor.teamId)),
    active,
    sample: (await sampleAccounts(db, actor.teamId))[0]?.sample ?? null,
  };
}
