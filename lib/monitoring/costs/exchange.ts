import { desc, eq, getTableColumns } from "drizzle-orm";
import { omit } from "es-toolkit";
import type { Db } from "@/lib/platform/db/connection";
import { currenciesAmong, exchangeRate, type SpendCurrency } from "@/lib/platform/money";
import { exchangeRates } from "../tables";

export type ExchangeRate = Omit<typeof exchangeRates.$inferSelect, "teamId">;

/** The newest rates come first, as `exchangeRate` expects. */
export function exchangeRatesOf(db: Db, teamId: string): Promise<ExchangeRate[]> {
  return db
    .select(omit(getTableColumns(exchangeRates), ["teamId"]))
    .from(exchangeRates)
    .where(eq(exchangeRates.teamId, teamId))
    .orderBy(desc(exchangeRates.since), exchangeRates.currency);
}

/** Gives the rate at which a currency counts in a total on that day, or nothing if it does not count. */
export function rateInto(
  target: SpendCurrency,
  currency: string,
  day: string,
  rates: ExchangeRate[],
): string | undefined {
  return exchangeRate(target.converted ? rates : [], currency, target.currency, day);
}

/** Lists the currencies that these can be converted into with the team's rates. */
export function convertedCurrencies(currencies: SpendCurrency[], rates: ExchangeRate[]): SpendCurrency[] {
  const totals = currencies.flatMap(({ currency, sandbox }) =>
    rates.filter((rate) => rate.currency === currency).map(({ into }) => ({ currency: into, sandbox })),
  );
  return currenciesAmong(totals).map((target) => ({ ...target, converted: true }));
}
