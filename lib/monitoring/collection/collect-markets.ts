import { max, subHours } from "date-fns";
import { and, eq, type SQL } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { maxBy, uniq, uniqBy } from "es-toolkit";
import type { SpotRisk } from "@/lib/clouds/monitor";
import { whileAccountExists } from "@/lib/identity/accounts/access";
import { fromNewRow, inBatches } from "@/lib/platform/db/rows";
import { type SpotMarket, spotMarkets, spotPrices, spotStock, watches } from "../tables";
import type { CollectionPass } from "./collection-pass";

/** Just inside the 30 days that the clouds keep. */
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

  const markets = uniq([...points, ...known].map(({ zone }) => zone)).map(
    async (zone): Promise<SpotMarket[]> => {
      const before = known.find((market) => market.zone === zone);
      const latest =
        maxBy(
          points.filter((point) => point.zone === zone),
          (point) => point.at.getTime(),
        ) ?? before;
      const offers = await pass
        .catalog(region)
        .list({ list: "instanceTypes", params: { zoneId: zone, billing: "spot" } });
      const { stock = "soldOut", facts = before } = offers.find(({ value }) => value === instanceType) ?? {};
      if (!latest || !facts) return [];
      const { interruptionRate = null } =
        risks.find((risk) => risk.instanceType === instanceType && risk.zone === zone) ?? before ?? {};
      const { price, currency } = latest;
      // Where the history gives no on-demand price, it is the best that the account knows.
      const quote =
        points.some((point) => point.onDemand) || (points.length === 0 && latest.onDemand)
          ? undefined
          : await pass.catalog(region).quote({ instanceType, zoneId: zone });
      const onDemand = (quote?.currency === currency ? quote.amount : latest.onDemand) ?? null;
      return [
        {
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
        },
      ];
    },
  );
  const current = (await Promise.all(markets)).flat();
  const isAvailable = (market: SpotMarket | undefined): boolean | undefined =>
    market && market.stock !== "soldOut";
  const changed = current.filter(
    (market) => isAvailable(market) !== isAvailable(known.find(({ zone }) => zone === market.zone)),
  );

  await whileAccountExists(pass, account, async ({ db: tx }) => {
    const prices = uniqBy(points, (point) => `${point.zone} ${+point.at}`).map(({ zone, at, price }) => ({
      ...where,
      zone,
      at,
      price,
    }));
    const key = (table: typeof spotPrices | typeof spotMarkets): PgColumn[] => [
      table.accountId,
      table.region,
      table.instanceType,
      table.zone,
    ];
    await inBatches(prices, (rows) =>
      tx
        .insert(spotPrices)
        .values(rows)
        .onConflictDoUpdate({ target: [...key(spotPrices), spotPrices.at], set: fromNewRow("price") }),
    );
    await inBatches(changed, (rows) =>
      tx
        .insert(spotStock)
        .values(rows.map(({ zone, stock }) => ({ ...where, zone, at, available: stock !== "soldOut" })))
        .onConflictDoNothing(),
    );
    await inBatches(current, (rows) =>
      tx
        .insert(spotMarkets)
        .values(rows)
        .onConflictDoUpdate({
          target: key(spotMarkets),
          set: fromNewRow("at", "price", "onDemand", "stock", "interruptionRate"),
        }),
    );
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
    db
      .select()
      .from(spotMarkets)
      .where(inRegion(spotMarkets, account.id, region));
  const known = await stored();
  const risks = (await pass.ask("market", () => monitor.region(region).spotRisks?.(instanceTypes))) ?? [];
  for (const type of instanceTypes) {
    await pass.ask("market", () =>
      collectType(
        pass,
        region,
        type,
        known.filter(({ instanceType }) => instanceType === type),
        risks,
      ),
    );
  }
  return stored();
}
