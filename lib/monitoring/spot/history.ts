import { max, min, subDays, subHours } from "date-fns";
import { millisecondsInHour } from "date-fns/constants";
import { and, eq, gte, inArray, type SQL } from "drizzle-orm";
import { clamp, groupBy, uniq } from "es-toolkit";
import type { Catalog } from "@/lib/clouds/types";
import type { Db } from "@/lib/platform/db/connection";
import { rowsWhere, rowWhere } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import type { History, Market } from "../advisor/replay";
import { inRegion } from "../collection/collect-markets";
import { type FleetNode, fleets, nodes, type SpotMarket, spotPrices, spotStock } from "../tables";

const HISTORY_DAYS = 60;

const hourOf = (time: Date): number => time.getTime() / millisecondsInHour;

/** A step of the history begins at the start, and at each hour after it at which something changed. */
function stepStarts(start: number, end: number, changes: number[]): number[] {
  return uniq([start, ...changes])
    .filter((hour) => hour >= start && hour < end)
    .sort((one, other) => one - other);
}

/** A value holds until the next one, and the first also stands for the time before it. */
function sampled(points: { hour: number; value: number }[], starts: number[], otherwise: number): number[] {
  let next = 0;
  return starts.map((start) => {
    while ((points[next]?.hour ?? Infinity) <= start) next++;
    return points[Math.max(0, next - 1)]?.value ?? otherwise;
  });
}

/** Reads the collected prices and stock of these markets. A market in stock is assumed to have room for any fleet. */
export async function historyOf(
  db: Db,
  markets: SpotMarket[],
): Promise<{ history: History; stockSince: Record<string, Date | undefined> }> {
  const [first] = markets;
  if (!first) return { history: { edges: [], markets: [] }, stockSince: {} };
  const end = max(markets.map(({ at }) => at));
  const types = uniq(markets.map(({ instanceType }) => instanceType));
  const own = (table: typeof spotPrices | typeof spotStock): SQL | undefined =>
    and(inRegion(table, first.accountId, first.region), inArray(table.instanceType, types));
  const prices = await db
    .select()
    .from(spotPrices)
    .where(and(own(spotPrices), gte(spotPrices.at, subDays(end, HISTORY_DAYS))))
    .orderBy(spotPrices.at);
  const stock = await db.select().from(spotStock).where(own(spotStock)).orderBy(spotStock.at);

  // Types are compared only over the time for which all of them have prices.
  const firstPriceAt = (type: string): Date =>
    prices.find(({ instanceType, at }) => instanceType === type && at < end)?.at ?? subHours(end, 1);
  const changes = [...prices, ...stock].map(({ at }) => hourOf(at));
  const starts = stepStarts(hourOf(max(types.map(firstPriceAt))), hourOf(end), changes);
  const isOf = (market: SpotMarket) => (row: { instanceType: string; zone: string }) =>
    row.instanceType === market.instanceType && row.zone === market.zone;
  const history: History = {
    edges: [...starts, hourOf(end)],
    markets: markets.map((market) => {
      const known = stock
        .filter(isOf(market))
        .map(({ at, available }) => ({ hour: hourOf(at), value: available ? Infinity : 0 }));
      return {
        instanceType: market.instanceType,
        zone: market.zone,
        onDemand: Number(market.onDemand),
        price: sampled(
          prices.filter(isOf(market)).map(({ at, price }) => ({ hour: hourOf(at), value: Number(price) })),
          starts,
          Number(market.price),
        ),
        capacity: sampled(known, starts, 0),
      };
    }),
  };
  return {
    history,
    stockSince: Object.fromEntries(
      types.map((type) => [type, stock.find(({ instanceType }) => instanceType === type)?.at]),
    ),
  };
}

/** A market that has reclaimed a node is assumed to stay empty this long. */
const EMPTY_HOURS = 1;

/** Builds a history from the markets that a deployment's spot nodes ran in. Each has today's price, and is empty after a loss. */
export async function ownHistoryOf(
  db: Db,
  deploymentId: string,
  catalog: Catalog,
): Promise<{ history: History; currency?: string }> {
  const fleet = await rowWhere(db, fleets, eq(fleets.deploymentId, deploymentId));
  const ran = await rowsWhere(db, nodes, eq(nodes.deploymentId, deploymentId), eq(nodes.billing, "spot"));
  if (!fleet || ran.length === 0) return { history: { edges: [], markets: [] } };
  const end = hourOf(fleet.at);
  const start = clamp(hourOf(min(ran.map(({ startedAt }) => startedAt))), end - HISTORY_DAYS * 24, end - 1);
  const lossesOf = (some: FleetNode[]): number[] =>
    some.flatMap(({ ending, goneAt }) => (goneAt && ending !== "removed" ? [hourOf(goneAt)] : []));
  const changes = lossesOf(ran).flatMap((hour) => [hour, hour + EMPTY_HOURS]);
  const starts = stepStarts(start, end, changes);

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
