import { and, eq, isNotNull, isNull, sql, type SQL } from "drizzle-orm";
import { OWNER_TAG } from "@/lib/blueprints/tags";
import type { Db } from "@/lib/platform/db/connection";
import { billingDayOf } from "@/lib/platform/db/rows";
import { billLines } from "../tables";

/**
 * Gives each line that has no deployment to the one that had the resource, or else to the one in its tag. A line is
 * never split, so the totals stay exact. A forgotten deployment is charged only until the day that it was forgotten.
 */
export async function attribute(tx: Db, accountId: string, filter?: SQL): Promise<void> {
  const eligible = sql`d.team_id = bill_lines.team_id and (d.removed_at is null or ${billingDayOf(sql`d.removed_at`)} >= bill_lines.day)`;
  const tag = sql`substring(bill_lines.tags ->> ${OWNER_TAG}::text from '^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$')::uuid`;
  const owner = sql`coalesce(
    (select d.id from claims join deployments d on d.id = claims.deployment_id where claims.resource_id = bill_lines.resource_id and ${eligible} order by d.created_at limit 1),
    (select d.id from deployments d where d.id = ${tag} and ${eligible}))`;
  await tx
    .update(billLines)
    .set({ deploymentId: owner })
    .where(and(eq(billLines.accountId, accountId), isNull(billLines.deploymentId), filter, isNotNull(owner)));
}
