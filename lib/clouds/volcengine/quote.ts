import { subDays } from "date-fns";
import { Decimal } from "decimal.js";
import { maxBy, sortBy } from "es-toolkit";
import * as z from "zod";
import { total } from "@/lib/platform/money";
import type { Quote, QuoteRequest } from "../types";
import type { VolcengineApi } from "./api";
import { spotPricesOf } from "./monitor";

const AVERAGED_DAYS = 29;
const Advice = z.object({ ZoneId: z.string(), AverageSpotDiscount: z.number().nullish() });

/**
 * The mean spot price, divided by the share of the on-demand price that the cloud says it came to.
 * The billing API's quotes need charge item codes that the SDK does not give.
 */
async function estimateOnDemand(
  api: VolcengineApi,
  instanceType: string,
  zoneId: string | undefined,
  now: Date,
): Promise<string | undefined> {
  const advice = await api.all(
    "ecs",
    "DescribeSpotAdvice",
    { "InstanceTypeIds.1": instanceType },
    "AvailableSpotResources",
    Advice,
  );
  const [zone] = sortBy(
    advice.filter(({ AverageSpotDiscount }) => AverageSpotDiscount),
    [({ ZoneId }) => Number(ZoneId !== zoneId)],
  );
  if (!zone?.AverageSpotDiscount) return undefined;
  const prices = await spotPricesOf(
    api,
    instanceType,
    { from: subDays(now, AVERAGED_DAYS), to: now },
    zone.ZoneId,
  );
  return prices.length > 0
    ? new Decimal(total(prices.map(({ price }) => price)))
        .div(prices.length)
        .times(100)
        .div(zone.AverageSpotDiscount)
        .toFixed(3)
    : undefined;
}

/** ECS publishes only spot prices. */
export async function quoteInstance(
  api: VolcengineApi,
  { instanceType, zoneId, spot, term, kind }: QuoteRequest,
): Promise<Quote | undefined> {
  if (term || kind || (spot && !zoneId)) return undefined;
  const now = new Date();
  const amount = spot
    ? maxBy(await spotPricesOf(api, instanceType, { from: subDays(now, 1), to: now }, zoneId), ({ at }) =>
        at.getTime(),
      )?.price
    : await estimateOnDemand(api, instanceType, zoneId, now);
  return amount === undefined
    ? undefined
    : {
        amount,
        instanceAmount: amount,
        currency: "CNY",
        at: now.toISOString(),
        source: spot ? undefined : "estimate",
      };
}
