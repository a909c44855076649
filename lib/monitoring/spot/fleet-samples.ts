import { and, desc, eq, gt, lte } from "drizzle-orm";
import type { Db } from "@/lib/platform/db/connection";
import { fleetSamples } from "../tables";

/** A sample holds until the next, so the first of these may be from before `from`. */
export async function samplesSince(
  db: Db,
  deploymentId: string,
  from: Date,
): Promise<(typeof fleetSamples.$inferSelect)[]> {
  const own = eq(fleetSamples.deploymentId, deploymentId);
  const before = await db
    .select()
    .from(fleetSamples)
    .where(and(own, lte(fleetSamples.at, from)))
    .orderBy(desc(fleetSamples.at))
    .limit(1);
  const since = await db
    .select()
    .from(fleetSamples)
    .where(and(own, gt(fleetSamples.at, from)))
    .orderBy(fleetSamples.at);
  return [...before, ...since];
}
