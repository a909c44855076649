import { eq, sql } from "drizzle-orm";
import { dayOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { deployments } from "@/lib/provisioning/tables";
import { spendChoices } from "../costs/choices";
import { usualRange } from "../costs/dimensions";
import { type Costs, costsOf, costsReportName, CostsRequest } from "../costs/get-costs";
import { outlooksOf } from "../costs/outlook";
import { headcountsOf, OUTLOOKS } from "../costs/overview";
import { storeReports } from "../costs/reports";
import { fleets } from "../tables";

/** Only the groupings for a whole team are stored. The others are used on one deployment, which is quick to compute. */
const STORED_GROUPINGS = ["deployment", "owner", "costCentre", "blueprint", "account"];

export async function refreshReports(db: Db, teamId: string): Promise<void> {
  const at = new Date();
  const range = usualRange(dayOf(at));
  const choices = await spendChoices(db, teamId, range, undefined);
  const views = [...STORED_GROUPINGS.map((by) => ({ by })), ...choices.purses.map((purse) => ({ purse }))];
  const costs: Record<string, Costs> = {};
  for (const request of views.map((view) => CostsRequest.parse({ ...range, ...view })))
    costs[costsReportName(request)] = await costsOf(db, teamId, request, {
      ...choices,
      purse: request.purse ?? choices.purse,
    });
  await storeReports(db, teamId, at, {
    [OUTLOOKS]: await outlooksOf(db, teamId, at),
    headcounts: await headcountsOf(db, teamId),
    limits: await spotLimitsOf(db, teamId),
    ...costs,
  });
}

/** Lists each spot price limit that the team has set, with one deployment that has it. */
export function spotLimitsOf(
  db: Db,
  teamId: string,
): Promise<Record<"accountId" | "region" | "instanceType" | "limit" | "deployment", string>[]> {
  return db
    .select({
      accountId: deployments.accountId,
      region: deployments.region,
      instanceType: sql<string>`key`,
      limit: sql<string>`value`,
      deployment: sql<string>`min(${deployments.name})`,
    })
    .from(fleets)
    .innerJoin(deployments, eq(deployments.id, fleets.deploymentId))
    .crossJoin(sql`jsonb_each_text(${fleets.limits})`)
    .where(eq(fleets.teamId, teamId))
    .groupBy(sql`1, 2, 3, 4`)
    .orderBy(sql`4`);
}
