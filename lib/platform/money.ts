import { Decimal } from "decimal.js";
import { groupBy, sortBy, uniqWith } from "es-toolkit";

/** A decimal that means nothing without the currency beside it. The mark exists only for the compiler. */
export type Amount = string & { readonly hasCurrency?: true };
type PlainDecimal = Decimal.Value & { readonly hasCurrency?: never };

/** `total` does not take its amount. Two are added by `totalsOf` or `totalAt`, which cannot mix currencies. */
export interface Money {
  amount: Amount;
  currency: string;
}

/** One total for each currency, in the order of their codes. */
export function totalsOf(amounts: Money[]): Money[] {
  const totals = Object.entries(groupBy(amounts, ({ currency }) => currency)).map(([currency, own]) => ({
    currency,
    amount: total(own.map(({ amount }): string => amount)),
  }));
  return sortBy(totals, ["currency"]);
}

/** The total in one currency, given what one of each counts for in it. What has no rate is no part of it. */
export function totalAt(rateOf: (currency: string) => string | undefined, amounts: Money[]): Decimal {
  return Decimal.sum(
    0,
    ...totalsOf(amounts).map(({ amount, currency }) => new Decimal(amount).times(rateOf(currency) ?? 0)),
  );
}

/** The part of the amounts that is in this currency. */
export function totalIn(currency: string, amounts: Money[]): string {
  return totalsOf(amounts).find((one) => one.currency === currency)?.amount ?? "0";
}

/** Money that may be added up: one currency, and either real or the Sandbox's. The API calls it `purse`. */
export interface SpendCurrency {
  currency: string;
  sandbox: boolean;
  /** It is a total, with other currencies at the team's exchange rates. */
  converted?: boolean;
}

type MaybeCurrency = { currency: string | null; sandbox: boolean; converted?: boolean };

/** Real money first. */
export function currenciesAmong(rows: MaybeCurrency[]): SpendCurrency[] {
  const currencies = rows.flatMap(({ currency, sandbox }) => (currency ? [{ currency, sandbox }] : []));
  return sortBy(uniqWith(currencies, isSameCurrency), ["sandbox", "currency"]);
}

export function isSameCurrency(one: MaybeCurrency, other: SpendCurrency): boolean {
  return (
    one.currency === other.currency && one.sandbox === other.sandbox && !one.converted === !other.converted
  );
}

/** For plain numbers, such as percentages, and for the figures of a report that is in one currency throughout. */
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
