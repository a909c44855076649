import { dayOf } from "@/lib/calendar";
import { usualRange } from "@/lib/costs/dimensions";
import { costsOf, costsReportName, CostsRequest } from "@/lib/costs/get-costs";
import { outlooksOf } from "@/lib/costs/outlook";
import { headcountsOf } from "@/lib/costs/overview";
import { storeReports } from "@/lib/costs/reports";
import type { Db } from "@/lib/db/connection";
import { spotLimitsOf } from "@/lib/spot/get-market";

export async function refreshReports(db: Db, teamId: string): Promise<void> {
  const at = new Date();
  const usual = CostsRequest.parse(usualRange(dayOf(at)));
  await storeReports(db, teamId, at, {
    outlooks: await outlooksOf(db, teamId, at),
    headcounts: await headcountsOf(db, teamId),
    limits: await spotLimitsOf(db, teamId),
    [costsReportName(usual)]: await costsOf(db, teamId, usual),
  });
}
