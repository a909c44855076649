import { Decimal } from "decimal.js";
import { groupBy, sortBy, uniqWith } from "es-toolkit";
import { type DatedRate, INVERSE_DECIMALS, rateBetween } from "./exchange";

/** An amount means nothing without its currency. The mark lets the compiler keep it out of `total`. */
export type Amount = string & { readonly hasCurrency?: true };
type PlainDecimal = Decimal.Value & { readonly hasCurrency?: never };

/** Add money with `totalsOf` or `totalAt`, which cannot mix currencies. */
export interface Money {
  amount: Amount;
  currency: string;
}

/** Gives one total for each currency, in the order of their codes. */
export function totalsOf(amounts: Money[]): Money[] {
  const totals = Object.entries(groupBy(amounts, ({ currency }) => currency)).map(([currency, own]) => ({
    currency,
    amount: total(own.map(({ amount }): string => amount)),
  }));
  return sortBy(totals, ["currency"]);
}

/** Gives what one of `currency` is in `into` on that day. */
export function exchangeRate(
  rates: DatedRate[],
  currency: string,
  into: string,
  day: string,
): string | undefined {
  if (currency === into) return "1";
  const found = rateBetween(rates, currency, into, day);
  return !found || found.into === into
    ? found?.rate
    : new Decimal(1).div(found.rate).toDecimalPlaces(INVERSE_DECIMALS).toFixed();
}

/** Converts the amounts at the given rates and adds them up. An amount without a rate is left out. */
export function totalAt(rateOf: (currency: string) => string | undefined, amounts: Money[]): Decimal {
  return Decimal.sum(
    0,
    ...totalsOf(amounts).map(({ amount, currency }) => new Decimal(amount).times(rateOf(currency) ?? 0)),
  );
}

/** Adds up only the amounts that are in this currency. */
export function totalIn(currency: string, amounts: Money[]): string {
  return totalsOf(amounts).find((one) => one.currency === currency)?.amount ?? "0";
}

/** Only spend in one currency, and either all real or all the Sandbox's, may be added up. The API calls this `purse`. */
export interface SpendCurrency {
  currency: string;
  sandbox: boolean;
  /** The total includes other currencies, at the team's exchange rates. */
  converted?: boolean;
}

type MaybeCurrency = { currency: string | null; sandbox: boolean; converted?: boolean };

/** Real money comes first. */
export function currenciesAmong(rows: MaybeCurrency[]): SpendCurrency[] {
  const currencies = rows.flatMap(({ currency, sandbox }) => (currency ? [{ currency, sandbox }] : []));
  return sortBy(uniqWith(currencies, isSameCurrency), ["sandbox", "currency"]);
}

export function isSameCurrency(one: MaybeCurrency, other: SpendCurrency): boolean {
  return (
    one.currency === other.currency && one.sandbox === other.sandbox && !one.converted === !other.converted
  );
}

/** Use this for plain numbers, such as percentages, and for a report that is in one currency throughout. */
export function total(amounts: (PlainDecimal | null | undefined)[]): string {
  return amounts.reduce<Decimal>((sum, amount) => sum.plus(amount ?? 0), new Decimal(0)).toFixed();
}

/** Rounds to cents so that the parts still add up to their rounded total. None moves by a whole cent. */
export function inCents(amounts: string[]): string[] {
  const rounded = (sum: Decimal): Decimal => sum.plus(0.005).toDecimalPlaces(2, Decimal.ROUND_FLOOR);
  let sum = new Decimal(0);
  return amounts.map((amount) => {
    const before = rounded(sum);
    sum = sum.plus(amount);
    return rounded(sum).minus(before).toFixed(2);
  });
}
