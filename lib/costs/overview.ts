import { and, eq, isNull, sql } from "drizzle-orm";
import type { Context } from "@/lib/context";
import { countOf } from "@/lib/db/rows";
import { type Account, budgets, deployments, fleets, runs } from "@/lib/db/schema";
import { type DeploymentSummary, summariesWhere } from "@/lib/deployments/summaries";
import { isSamePurse } from "@/lib/money";
import { sampleAccounts } from "@/lib/sample/sample-fleet";
import { authorize } from "@/lib/teams/roles";
import { type Outlook, outlooksOf } from "./outlook";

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

export async function getOverview(ctx: Context): Promise<Overview> {
  const { db, actor } = ctx;
  authorize(actor, "read");
  const limits = await db
    .select()
    .from(budgets)
    .where(and(eq(budgets.teamId, actor.teamId), isNull(budgets.deploymentId)));
  const outlooks = await outlooksOf(db, actor.teamId, new Date());
  const counts = {
    running: countOf(fleets.running),
    spot: countOf(fleets.spot),
    unpriced: countOf(fleets.unpriced),
  };
  const active = await summariesWhere(
    ctx,
    sql`(${runs.id} is not null or ${deployments.status} = 'incomplete')`,
  );
  return {
    purses: outlooks.map((outlook) => ({
      ...outlook,
      budget: limits.find((limit) => isSamePurse(limit, outlook))?.monthly,
    })),
    nodes: await db
      .select({ sandbox: fleets.sandbox, ...counts })
      .from(fleets)
      .where(eq(fleets.teamId, actor.teamId))
      .groupBy(fleets.sandbox)
      .orderBy(fleets.sandbox),
    active: active.slice(0, OPEN_RUNS),
    sample: (await sampleAccounts(db, actor.teamId))[0]?.sample ?? null,
  };
}
