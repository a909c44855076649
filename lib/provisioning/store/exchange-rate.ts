import { type SQL, sql } from "drizzle-orm";
import { INVERSE_DECIMALS } from "@/lib/platform/exchange";

/** This is `exchangeRate` in SQL. It gives null where the team has no rate. */
export function exchangeRateOf(teamId: string, currency: SQL, into: string, day: SQL): SQL {
  return sql`case when ${currency} = ${into} then 1 else (
    select case when r.into_currency = ${into} then r.rate else round(1 / r.rate, ${sql.raw(String(INVERSE_DECIMALS))}) end from exchange_rates r
    where r.team_id = ${teamId} and (r.currency, r.into_currency) in ((${currency}, ${into}), (${into}, ${currency}))
    order by r.since > ${day}, abs(r.since - ${day}), r.into_currency <> ${into} limit 1) end`;
}
