import { max, min } from "date-fns";
import { millisecondsInHour } from "date-fns/constants";
import { Decimal } from "decimal.js";
import { compact, isEqual, memoize } from "es-toolkit";
import type { Price } from "@/lib/blueprints/price";
import { partOfEach } from "@/lib/blueprints/quote-price";
import type { Rate, Share, Spending } from "@/lib/identity/core/spending";
import type { JsonObject } from "@/lib/platform/json";
import { totalIn } from "@/lib/platform/money";
import { daysFromNow } from "./expiry-times";
import type { Sizes } from "./sizes";
import { sizesOverTime, type SizeTimers } from "./timeline";

export interface Priced {
  spec: JsonObject;
  price: Price;
}

/** The first price is at the spec's own sizes, and the others at its timers' sizes. All were quoted together. */
export type SizePrices = { sizes: Sizes; price: Price }[];

/** Terms say who owns a deployment, how long it lives, and what scales it. */
export interface Terms extends SizeTimers {
  ownerId: string;
  expiresAt: Date | null;
  lifetimeDays: number | null;
  protected: boolean;
}

/** Says what a deployment costs, as it is or as a change would leave it. */
export interface Costing {
  price: Price;
  /** This is null if no timer scales the deployment. */
  sizePrices: SizePrices | null;
  /** This is the price of what stays, where a run replaces some of what runs now. */
  kept?: Price;
  terms: Terms;
}

export type Setup = Priced & Costing;

function ratesOf({ totals, lines }: Price): Rate[] {
  const metered = lines.filter(({ term }) => !term);
  return totals.map(({ currency }) => {
    const sum = (amounts: Price["totals"]): string => totalIn(currency, partOfEach(amounts, "hourly"));
    return {
      currency,
      hourly: sum(metered.flatMap(({ amounts }) => amounts ?? [])),
      fullScale: sum(metered.flatMap(({ atMost, amounts }) => atMost ?? amounts ?? [])),
    };
  });
}

/** A subscription is paid when it is ordered, so what `before` already holds of one costs nothing more. */
export function ordersBetween(before: Price | null | undefined, after: Price): Spending["upfront"] {
  return after.totals.flatMap(({ currency, upfront }) => {
    const paid = before?.totals.find((one) => one.currency === currency)?.upfront ?? 0;
    const amount = new Decimal(upfront).minus(paid);
    return amount.gt(0) ? [{ currency, amount: amount.toFixed() }] : [];
  });
}

/** Gives null if the deployment runs on for good. */
function endOf({ expiresAt, lifetimeDays, protected: isProtected }: Terms): Date | null {
  return isProtected || !expiresAt ? null : max([expiresAt, daysFromNow(lifetimeDays ?? 0)]);
}

/** `running` is the price of what runs now. Sizes that lack a price keep the rates of the sizes before. */
export function spendingOf(
  { price, sizePrices, terms, kept }: Costing,
  running: Price | null | undefined,
  shares: Share[],
  now = new Date(),
): Spending {
  const quoted = (sizePrices ?? []).map(({ sizes, price }) => ({ sizes, rates: ratesOf(price) }));
  const ratesAt = memoize((sizes: Sizes) => quoted.slice(1).find((one) => isEqual(one.sizes, sizes))?.rates, {
    getCacheKey: JSON.stringify,
  });
  const [own, present = {}, endsAt] = [ratesOf(price), quoted[0]?.sizes, endOf(terms)];
  return {
    ownerId: terms.ownerId,
    shares,
    baseline: running ? ratesOf(running) : [],
    upfront: ordersBetween(kept ?? running, price),
    stretches(from, to) {
      const end = min(compact([to, endsAt]));
      const timeline = sizesOverTime(present, terms, now, end);
      const hours = new Map<Rate[], number>();
      let rates = own;
      for (const [index, { at, sizes }] of timeline.entries()) {
        rates = isEqual(sizes, present) ? own : (ratesAt(sizes) ?? rates);
        const length = (timeline[index + 1]?.at ?? +end) - Math.max(at, +from);
        if (length > 0) hours.set(rates, (hours.get(rates) ?? 0) + length / millisecondsInHour);
      }
      return [...hours].map(([rates, hours]) => ({ rates, hours }));
    },
  };
}
