import { desc, eq, getTableColumns, type SQL, sql } from "drizzle-orm";
import { omit } from "es-toolkit";
import type { Db } from "@/lib/platform/db/connection";
import { currenciesAmong, type SpendCurrency } from "@/lib/platform/money";
import { exchangeRates } from "../tables";

export type ExchangeRate = Omit<typeof exchangeRates.$inferSelect, "teamId">;

/** Newest first. */
export function exchangeRatesOf(db: Db, teamId: string): Promise<ExchangeRate[]> {
  return db
    .select(omit(getTableColumns(exchangeRates), ["teamId"]))
    .from(exchangeRates)
    .where(eq(exchangeRates.teamId, teamId))
    .orderBy(desc(exchangeRates.since), exchangeRates.currency);
}

/** What one of a currency counts for in a total on that day. Nothing if it is no part of it. */
export function rateInto(
  purse: SpendCurrency,
  currency: string | null,
  day: string,
  rates: ExchangeRate[],
): string | undefined {
  if (currency === purse.currency) return "1";
  const own = purse.converted
    ? rates.filter((one) => one.into === purse.currency && one.currency === currency)
    : [];
  return (own.find(({ since }) => since <= day) ?? own.at(-1))?.rate;
}

/** The same for the rows `s` of a query. */
export function rateOfRow(teamId: string, purse: SpendCurrency): SQL {
  return sql`case when s.currency = ${purse.currency} then 1 else (select rate from exchange_rates r where r.team_id = ${teamId} and r.into_currency = ${purse.currency} and r.currency = s.currency
    order by r.since > s.day, abs(r.since - s.day) limit 1) end`;
}

/** The totals that the rates allow, over these currencies. */
export function convertedPurses(purses: SpendCurrency[], rates: ExchangeRate[]): SpendCurrency[] {
  const totals = purses.flatMap(({ currency, sandbox }) =>
    rates.filter((rate) => rate.currency === currency).map(({ into }) => ({ currency: into, sandbox })),
  );
  return currenciesAmong(totals).map((purse) => ({ ...purse, converted: true }));
}
