import { subDays } from "date-fns";
import { Decimal } from "decimal.js";
import { maxBy } from "es-toolkit";
import * as z from "zod";
import { total } from "@/lib/platform/money";
import type { Quote, QuoteRequest } from "../types";
import type { VolcengineApi } from "./api";
import { spotPricesOf } from "./monitor";

const AVERAGED_DAYS = 29;
const Advice = z.object({ ZoneId: z.string(), AverageSpotDiscount: z.number().nullish() });

/**
 * Divides the mean spot price by the share of the on-demand price that the cloud says it came to. The billing
 * API cannot be used, because its quotes need charge item codes that the SDK does not give.
 */
async function estimateOnDemand(
  api: VolcengineApi,
  instanceType: string,
  zoneId: string | undefined,
  now: Date,
): Promise<string | undefined> {
  const advice = await api.describe("ecs", "SpotAdvice", { "InstanceTypeIds.1": instanceType }, Advice);
  const known = advice.filter(({ AverageSpotDiscount }) => AverageSpotDiscount);
  const zone = known.find(({ ZoneId }) => ZoneId === zoneId) ?? known[0];
  if (!zone?.AverageSpotDiscount) return undefined;
  const period = { from: subDays(now, AVERAGED_DAYS), to: now };
  const prices = await spotPricesOf(api, instanceType, period, zone.ZoneId);
  if (prices.length === 0) return undefined;
  const mean = new Decimal(total(prices.map(({ price }) => price))).div(prices.length);
  return mean.times(100).div(zone.AverageSpotDiscount).toFixed(3);
}

/** ECS publishes only spot prices. */
export async function quoteInstance(
  api: VolcengineApi,
  { instanceType, zoneId, spot, term, kind }: QuoteRequest,
): Promise<Quote | undefined> {
  if (term || kind || (spot && !zoneId)) return undefined;
  const now = new Date();
  const lastDay = { from: subDays(now, 1), to: now };
  const amount = spot
    ? maxBy(await spotPricesOf(api, instanceType, lastDay, zoneId), ({ at }) => at.getTime())?.price
    : await estimateOnDemand(api, instanceType, zoneId, now);
  if (amount === undefined) return undefined;
  const source = spot ? undefined : "estimate";
  return { amount, instanceAmount: amount, currency: "CNY", at: now.toISOString(), source };
}
