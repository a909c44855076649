import { max, subDays, subHours } from "date-fns";
import { millisecondsInHour } from "date-fns/constants";
import { and, gte, inArray, type SQL } from "drizzle-orm";
import { uniq } from "es-toolkit";
import type { Db } from "@/lib/platform/db/connection";
import type { History } from "../advisor/replay";
import { inRegion } from "../collection/collect-markets";
import { type SpotMarket, spotPrices, spotStock } from "../tables";

const HISTORY_DAYS = 60;

interface Point<Value> {
  hour: number;
  value: Value;
}

/** A value holds until the next one, and the first also stands for the time before it. */
function sampled<Value>(points: Point<Value>[], starts: number[], otherwise: Value): Value[] {
  let next = 0;
  return starts.map((start) => {
    while ((points[next]?.hour ?? Infinity) <= start) next++;
    return points[Math.max(0, next - 1)]?.value ?? otherwise;
  });
}

/** The collected prices and stock of these markets. A market in stock is taken to have room for any fleet. */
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

  const hourOf = (time: Date): number => time.getTime() / millisecondsInHour;
  // Types are compared only over the time for which all of them have prices.
  const start = hourOf(
    max(
      types.map(
        (type) =>
          prices.find(({ instanceType, at }) => instanceType === type && at < end)?.at ?? subHours(end, 1),
      ),
    ),
  );
  const starts = uniq([start, ...[...prices, ...stock].map(({ at }) => hourOf(at))])
    .filter((hour) => hour >= start && hour < hourOf(end))
    .sort((one, other) => one - other);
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
