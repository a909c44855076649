import { subDays } from "date-fns";
import { and, eq, gte, isNull, sql } from "drizzle-orm";
import * as z from "zod";
import { teamAccount } from "@/lib/accounts/access";
import { Region } from "@/lib/clouds/region";
import { inRegion } from "@/lib/collection/collect-markets";
import type { Context } from "@/lib/context";
import { reported } from "@/lib/costs/reports";
import type { Db } from "@/lib/db/connection";
import {
  accounts,
  deployments,
  fleets,
  type SpotMarket,
  spotMarkets,
  spotPrices,
  watches,
} from "@/lib/db/schema";
import { parseInput } from "@/lib/input";
import { authorize } from "@/lib/teams/roles";
import { HistoryDays } from "./get-fleet";

export const MarketRequest = z.object({
  accountId: z.string().optional(),
  region: Region.optional(),
  instanceType: z.string().max(128).optional(),
  days: HistoryDays,
});
export type MarketRequest = z.input<typeof MarketRequest>;

export interface MarketView {
  /** Absent if no market has been collected and none was asked for. */
  place?: { accountId: string; region: string };
  markets: (Omit<SpotMarket, "at"> & { at: string })[];
  watched: string[];
  instanceType?: string;
  prices: { at: string; zone: string; price: string }[];
  /** The limits that deployments in this place have set for the type. */
  limits: { deployment: string; limit: string }[];
}

const CHARTED_LIMITS = 3;

/** Each price limit that the team has set, with one deployment that has it. */
export function spotLimitsOf(
  db: Db,
  teamId: string,
): Promise<Record<"accountId" | "region" | "instanceType" | "limit" | "deployment", string>[]> {
  return db
    .select({
      accountId: deployments.accountId,
      region: deployments.region,
      instanceType: sql<string>`key`,
      limit: sql<string>`value`,
      deployment: sql<string>`min(${deployments.name})`,
    })
    .from(fleets)
    .innerJoin(deployments, eq(deployments.id, fleets.deploymentId))
    .crossJoin(sql`jsonb_each_text(${fleets.limits})`)
    .where(eq(fleets.teamId, teamId))
    .groupBy(sql`1, 2, 3, 4`)
    .orderBy(sql`4`);
}

export async function getMarket({ db, actor }: Context, raw: unknown): Promise<MarketView> {
  authorize(actor, "read");
  const request = parseInput(MarketRequest, raw);
  const [place] =
    request.accountId && request.region
      ? [{ accountId: (await teamAccount(db, actor.teamId, request.accountId)).id, region: request.region }]
      : await db
          .select({ accountId: spotMarkets.accountId, region: spotMarkets.region })
          .from(spotMarkets)
          .innerJoin(accounts, eq(accounts.id, spotMarkets.accountId))
          .where(and(eq(accounts.teamId, actor.teamId), isNull(accounts.removedAt)))
          .orderBy(accounts.sandbox, accounts.cloud, accounts.createdAt, spotMarkets.region)
          .limit(1);
  if (!place) return { markets: [], watched: [], prices: [], limits: [] };

  const { accountId, region } = place;
  const markets = await db
    .select()
    .from(spotMarkets)
    .where(inRegion(spotMarkets, accountId, region))
    .orderBy(spotMarkets.instanceType, spotMarkets.zone);
  const instanceType =
    (markets.find((market) => market.instanceType === request.instanceType) ?? markets[0])?.instanceType ??
    "";
  const prices = await db
    .select({ at: spotPrices.at, zone: spotPrices.zone, price: spotPrices.price })
    .from(spotPrices)
    .where(
      and(
        inRegion(spotPrices, accountId, region),
        eq(spotPrices.instanceType, instanceType),
        gte(spotPrices.at, subDays(new Date(), request.days)),
      ),
    )
    .orderBy(spotPrices.at);
  const limits = (await reported(db, actor.teamId, "limits", () => spotLimitsOf(db, actor.teamId)))
    .filter(
      (one) => one.accountId === accountId && one.region === region && one.instanceType === instanceType,
    )
    .slice(0, CHARTED_LIMITS)
    .map(({ deployment, limit }) => ({ deployment, limit }));
  const withTime = <Row extends { at: Date }>(row: Row): Omit<Row, "at"> & { at: string } => ({
    ...row,
    at: row.at.toISOString(),
  });
  const watched = (
    await db
      .select()
      .from(watches)
      .where(inRegion(watches, accountId, region))
  ).map((watch) => watch.instanceType);
  return {
    place,
    instanceType,
    limits,
    watched,
    markets: markets.map(withTime),
    prices: prices.map(withTime),
  };
}
