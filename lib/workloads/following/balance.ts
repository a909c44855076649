import { max, subDays } from "date-fns";
import { and, eq, gte, inArray } from "drizzle-orm";
import { sumBy } from "es-toolkit";
import { REPLACEMENT_HOURS } from "@/lib/monitoring/advisor/replay";
import { samplesSince } from "@/lib/monitoring/spot/fleet-samples";
import { nodes } from "@/lib/monitoring/tables";
import { hoursBetween } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import type { Following } from "@/lib/provisioning/core/following";

/** Older hours count for nothing, so that a calm quarter does not pay for a terrible week. */
const BALANCE_DAYS = 28;

/** Both figures are node-hours. */
export interface Balance {
  allowed: number;
  missed: number;
}

export async function balanceOf(
  db: Db,
  deploymentId: string,
  { since, tolerance }: Following,
  now: Date,
): Promise<Balance> {
  const from = max([since, subDays(now, BALANCE_DAYS)]);
  const samples = await samplesSince(db, deploymentId, from);
  const spans = samples.map((sample, index) => ({
    ...sample,
    hours: Math.max(0, hoursBetween(max([sample.at, from]), samples[index + 1]?.at ?? now)),
  }));
  const lost = await db.$count(
    nodes,
    and(
      eq(nodes.deploymentId, deploymentId),
      inArray(nodes.ending, ["interrupted", "lost"]),
      gte(nodes.goneAt, from),
    ),
  );
  const seenShort = sumBy(spans, ({ wanted, running, hours }) => Math.max(0, wanted - running) * hours);
  return {
    allowed:
      (sumBy(spans, ({ wanted, running, hours }) => Math.max(wanted, running) * hours) * tolerance) / 100,
    // A node that is replaced between two collections is never seen missing.
    missed: Math.max(seenShort, lost * REPLACEMENT_HOURS),
  };
}
