import { subDays } from "date-fns";
import { and, eq, getTableColumns, gte, isNull } from "drizzle-orm";
import * as z from "zod";
import { Region } from "@/lib/clouds/region";
import { teamAccount } from "@/lib/identity/accounts/access";
import { operation } from "@/lib/identity/core/operation";
import { accounts } from "@/lib/identity/tables";
import { iso, rowsWhere } from "@/lib/platform/db/rows";
import { inRegion } from "../collection/collect-markets";
import { spotLimitsOf } from "../collection/refresh-reports";
import { readReport } from "../costs/reports";
import { type SpotMarket, spotMarkets, spotPrices, watches } from "../tables";
import { HistoryDays } from "./get-fleet";

export interface MarketView {
  /** The place is absent if no market has been collected and none was asked for. */
  place?: { accountId: string; region: string };
  markets: (Omit<SpotMarket, "at"> & { at: string })[];
  watched: string[];
  instanceType?: string;
  prices: { at: string; zone: string; price: string }[];
  /** Deployments in this place have set these price limits for the type. */
  limits: { deployment: string; limit: string }[];
}

const CHARTED_LIMITS = 3;

export const getMarket = operation({
  route: "GET /market",
  summary: "Get spot prices and stock",
  permission: "read",
  input: z.object({
    accountId: z.string().optional(),
    region: Region.optional(),
    instanceType: z.string().max(128).optional(),
    days: HistoryDays,
  }),
  async run({ db, actor }, request): Promise<MarketView> {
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
      .select({ ...getTableColumns(spotMarkets), at: iso(spotMarkets.at) })
      .from(spotMarkets)
      .where(inRegion(spotMarkets, accountId, region))
      .orderBy(spotMarkets.instanceType, spotMarkets.zone);
    const instanceType =
      (markets.find((market) => market.instanceType === request.instanceType) ?? markets[0])?.instanceType ??
      "";
    const prices = await db
      .select({ at: iso(spotPrices.at), zone: spotPrices.zone, price: spotPrices.price })
      .from(spotPrices)
      .where(
        and(
          inRegion(spotPrices, accountId, region),
          eq(spotPrices.instanceType, instanceType),
          gte(spotPrices.at, subDays(new Date(), request.days)),
        ),
      )
      .orderBy(spotPrices.at);
    const limits = (await readReport(db, actor.teamId, "limits", () => spotLimitsOf(db, actor.teamId)))
      .filter(
        (one) => one.accountId === accountId && one.region === region && one.instanceType === instanceType,
      )
      .slice(0, CHARTED_LIMITS)
      .map(({ deployment, limit }) => ({ deployment, limit }));
    const watched = await rowsWhere(db, watches, inRegion(watches, accountId, region));
    return {
      place,
      instanceType,
      limits,
      markets,
      prices,
      watched: watched.map((watch) => watch.instanceType),
    };
  },
});
