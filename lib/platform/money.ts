import { Decimal } from "decimal.js";
import { sortBy, uniqWith } from "es-toolkit";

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

export function total(amounts: (Decimal.Value | null | undefined)[]): string {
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
