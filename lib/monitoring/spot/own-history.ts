import { min } from "date-fns";
import { millisecondsInHour } from "date-fns/constants";
import { and, eq } from "drizzle-orm";
import { clamp, groupBy, uniq } from "es-toolkit";
import type { Catalog } from "@/lib/clouds/types";
import type { History, Market } from "@/lib/monitoring/advisor/replay";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import { type FleetNode, fleets, nodes } from "../tables";
const HISTORY_DAYS = 60;
/** A market that has taken a node back is taken to stay empty this long. */
const EMPTY_HOURS = 1;

/** The markets that a deployment's spot nodes have run in, at today's prices, and empty whenever one was lost there. */
export async function ownHistoryOf(
  db: Db,
  deploymentId: string,
  catalog: Catalog,
): Promise<{ history: History; currency?: string }> {
  const [fleet] = await db.select().from(fleets).where(eq(fleets.deploymentId, deploymentId));
  const ran = await db
    .select()
    .from(nodes)
    .where(and(eq(nodes.deploymentId, deploymentId), eq(nodes.billing, "spot")));
  if (!fleet || ran.length === 0) return { history: { edges: [], markets: [] } };
  const hourOf = (time: Date): number => +time / millisecondsInHour;
  const end = hourOf(fleet.at);
  const start = clamp(hourOf(min(ran.map(({ startedAt }) => startedAt))), end - HISTORY_DAYS * 24, end - 1);
  const lossesOf = (some: FleetNode[]): number[] =>
    some.flatMap(({ ending, goneAt }) => (goneAt && ending !== "removed" ? [hourOf(goneAt)] : []));
  const starts = uniq([start, ...lossesOf(ran).flatMap((hour) => [hour, hour + EMPTY_HOURS])])
    .filter((hour) => hour >= start && hour < end)
    .sort((one, other) => one - other);

  const markets: Market[] = [];
  let currency: string | undefined;
  for (const own of Object.values(groupBy(ran, ({ instanceType, zone }) => `${instanceType} ${zone}`))) {
    const { instanceType, zone } = found(own[0]);
    const [spot, onDemand] = await Promise.all(
      [true, false].map((spot) => catalog.quote({ instanceType, spot })),
    );
    if (!spot || spot.currency !== onDemand?.currency || spot.currency !== (currency ??= spot.currency))
      continue;
    const losses = lossesOf(own);
    markets.push({
      instanceType,
      zone,
      onDemand: Number(onDemand.amount),
      price: starts.map(() => Number(spot.amount)),
      capacity: starts.map((hour) =>
        losses.some((loss) => loss <= hour && hour < loss + EMPTY_HOURS) ? 0 : Infinity,
      ),
    });
  }
  return { history: { edges: [...starts, end], markets }, currency };
}
