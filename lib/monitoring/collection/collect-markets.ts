import { max, subHours } from "date-fns";
import { and, eq, type SQL } from "drizzle-orm";
import { compact, maxBy, uniq, uniqBy } from "es-toolkit";
import type { SpotRisk } from "@/lib/clouds/monitor";
import { whileAccountExists } from "@/lib/identity/accounts/access";
import { inBatches, rowsWhere, upsert } from "@/lib/platform/db/rows";
import { type SpotMarket, spotMarkets, spotPrices, spotStock, watches } from "../tables";
import type { CollectionPass } from "./collection-pass";

/** This is just inside the 30 days of prices that the clouds keep. */
const BACKFILL_HOURS = 30 * 24 - 1;
const OVERLAP_HOURS = 3;

export function inRegion(
  table: typeof spotMarkets | typeof spotPrices | typeof spotStock | typeof watches,
  accountId: string,
  region: string,
): SQL | undefined {
  return and(eq(table.accountId, accountId), eq(table.region, region));
}

async function collectType(
  pass: CollectionPass,
  region: string,
  instanceType: string,
  known: SpotMarket[],
  risks: SpotRisk[],
): Promise<void> {
  const { account, monitor, at } = pass;
  const from = max([
    subHours(at, BACKFILL_HOURS),
    ...known.map((market) => subHours(market.at, OVERLAP_HOURS)),
  ]);
  const points = (await monitor.region(region).spotPrices?.(instanceType, { from, to: at })) ?? [];
  const where = { accountId: account.id, region, instanceType };

  const zones = uniq([...points, ...known].map(({ zone }) => zone));
  const markets = zones.map(async (zone): Promise<SpotMarket | undefined> => {
    const before = known.find((market) => market.zone === zone);
    const ofZone = points.filter((point) => point.zone === zone);
    const latest = maxBy(ofZone, (point) => point.at.getTime()) ?? before;
    const offers = await pass
      .catalog(region)
      .list({ list: "instanceTypes", params: { zoneId: zone, billing: "spot" } });
    const { stock = "soldOut", facts = before } = offers.find(({ value }) => value === instanceType) ?? {};
    if (!latest || !facts) return undefined;
    const { interruptionRate = null } =
      risks.find((risk) => risk.instanceType === instanceType && risk.zone === zone) ?? before ?? {};
    const { price, currency } = latest;
    // If the history gives no on-demand price, the account's catalog is asked for one.
    const quote =
      points.some((point) => point.onDemand) || (points.length === 0 && latest.onDemand)
        ? undefined
        : await pass.catalog(region).quote({ instanceType, zoneId: zone });
    const onDemand = (quote?.currency === currency ? quote.amount : latest.onDemand) ?? null;
    return {
      ...where,
      zone,
      at,
      price,
      currency,
      onDemand,
      stock,
      interruptionRate,
      cpu: Number(facts.cpu),
      memory: Number(facts.memory),
      gpu: Number(facts.gpu),
    };
  });
  const current = compact(await Promise.all(markets));
  const isAvailable = (market: SpotMarket | undefined): boolean | undefined =>
    market && market.stock !== "soldOut";
  const changed = current.filter(
    (market) => isAvailable(market) !== isAvailable(known.find(({ zone }) => zone === market.zone)),
  );

  const prices = uniqBy(points, (point) => `${point.zone} ${+point.at}`).map(({ zone, at, price }) => ({
    ...where,
    zone,
    at,
    price,
  }));
  const stock = changed.map((market) => ({ ...market, available: market.stock !== "soldOut" }));
  await whileAccountExists(pass, account, async ({ db }) => {
    await upsert(db, spotPrices, prices);
    await inBatches(stock, (batch) => db.insert(spotStock).values(batch).onConflictDoNothing());
    await upsert(db, spotMarkets, current, ["at", "price", "onDemand", "stock", "interruptionRate"]);
  });
}

/** Returns the region's markets as they now stand. */
export async function collectMarkets(
  pass: CollectionPass,
  region: string,
  instanceTypes: string[],
): Promise<SpotMarket[]> {
  const { db, account, monitor } = pass;
  const stored = (): Promise<SpotMarket[]> =>
    rowsWhere(db, spotMarkets, inRegion(spotMarkets, account.id, region));
  const known = await stored();
  const risks = (await pass.ask("market", () => monitor.region(region).spotRisks?.(instanceTypes))) ?? [];
  for (const type of instanceTypes) {
    const ofType = known.filter(({ instanceType }) => instanceType === type);
    await pass.ask("market", () => collectType(pass, region, type, ofType, risks));
  }
  return stored();
}
