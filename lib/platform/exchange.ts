import { uniq } from "es-toolkit";
import type { DayRange } from "./calendar";

/** One `currency` is `rate` of `into`. The rate also converts in the other direction. */
export interface DatedRate {
  currency: string;
  into: string;
  since: string;
  rate: string;
}

export const INVERSE_DECIMALS = 12;

/** Finds the last rate that began by that day, or else the oldest. The rates must come newest first. */
export function rateBetween<Rate extends DatedRate>(
  rates: Rate[],
  one: string,
  other: string,
  day: string,
): Rate | undefined {
  const own = rates.filter(
    ({ currency, into }) => (currency === one && into === other) || (currency === other && into === one),
  );
  const since = (own.find((rate) => rate.since <= day) ?? own.at(-1))?.since;
  const sameDay = own.filter((rate) => rate.since === since);
  return sameDay.find(({ currency }) => currency === one) ?? sameDay[0];
}

/** Lists the rates that a total over these days uses for one currency, oldest first. */
export function ratesUsed<Rate extends DatedRate>(
  rates: Rate[],
  currency: string,
  into: string,
  { from, to }: DayRange,
): Rate[] {
  const days = [
    from,
    ...rates.map(({ since }) => since).filter((since) => from < since && since <= to),
  ].sort();
  return uniq(days.flatMap((day) => rateBetween(rates, currency, into, day) ?? []));
}
