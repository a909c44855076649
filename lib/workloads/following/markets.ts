import { inArray, isNotNull } from "drizzle-orm";
import { advisableOf } from "@/lib/blueprints/advised-spec";
import { type History } from "@/lib/monitoring/advisor/replay";
import { inRegion } from "@/lib/monitoring/collection/collect-markets";
import { historyOf, ownHistoryOf } from "@/lib/monitoring/spot/history";
import { type SpotMarket, spotMarkets } from "@/lib/monitoring/tables";
import { hoursBetween } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { rowsWhere } from "@/lib/platform/db/rows";
import type { Following } from "@/lib/provisioning/core/following";
import { type Deployment } from "@/lib/provisioning/tables";
import { type Follower } from "./bounds";

export function marketsWithin(
  db: Db,
  { accountId, region }: Deployment,
  { instanceTypes, zones }: Pick<Following, "instanceTypes" | "zones">,
): Promise<SpotMarket[]> {
  const { instanceType, zone, onDemand } = spotMarkets;
  return rowsWhere(
    db,
    spotMarkets,
    inRegion(spotMarkets, accountId, region),
    inArray(instanceType, instanceTypes),
    inArray(zone, zones),
    isNotNull(onDemand),
  );
}

/** Gives the history of the allowed markets, and for how many hours the stock of all of them is known. */
export async function historyWithin(
  db: Db,
  { workload, catalog }: Follower,
  following: Following,
  now: Date,
): Promise<{ history: History; knownHours: number }> {
  const { blueprint, deployment } = workload;
  if (!advisableOf(blueprint).ownHistory) {
    const { history, stockSince } = await historyOf(db, await marketsWithin(db, deployment, following));
    const hours = following.instanceTypes.map((type) => hoursBetween(stockSince[type] ?? now, now));
    return { history, knownHours: Math.min(...hours) };
  }
  const { edges, markets } = (await ownHistoryOf(db, deployment.id, catalog)).history;
  return {
    history: {
      edges,
      markets: markets.filter(({ instanceType }) => following.instanceTypes.includes(instanceType)),
    },
    knownHours: (edges.at(-1) ?? 0) - (edges[0] ?? 0),
  };
}
