import { type SQL, sql } from "drizzle-orm";
import { dayOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { exchangeRateOf } from "../store/exchange-rate";
import { presentPrice } from "../store/summaries";

/** The one that most of the team's exchange rates lead into, if it has any. */
export async function usualCurrency(db: Db, teamId: string): Promise<string | undefined> {
  const [row] = await db
    .select({ currency: sql<string | null>`mode() within group (order by into_currency)` })
    .from(sql`exchange_rates`)
    .where(sql`team_id = ${teamId}`);
  return row?.currency ?? undefined;
}

export interface ListedPrice {
  atLeast(amount: number): SQL;
  atMost(amount: number): SQL;
  /** What can be compared comes first. The rest is sorted within each currency. */
  order(direction: SQL): SQL;
}

/** A deployment's monthly price in one currency or, without one, in its own. */
export function listedPrice(teamId: string, into: string | undefined): ListedPrice {
  const today = sql`${dayOf(new Date())}::date`;
  const rate = into
    ? exchangeRateOf(teamId, sql`(total ->> 'currency')`, into, today)
    : sql`case when jsonb_array_length(${presentPrice} -> 'totals') = 1 then 1 end`;
  const monthly = sql`(select case when bool_and(amount is not null) then sum(amount) end
    from (select (total ->> 'monthly')::numeric * ${rate} as amount from jsonb_array_elements(${presentPrice} -> 'totals') total) converted)`;
  const lacksLines = sql`jsonb_path_exists(${presentPrice}, '$.lines[*] ? (!exists(@.amounts) && !exists(@.byUsage))')`;
  const billsNothing = sql`coalesce(${presentPrice} -> 'lines', '[]') = '[]'`;
  const inOwn = (part: string): SQL => sql`(${presentPrice} -> 'totals' -> 0 ->> ${part}::text)`;
  return {
    atLeast: (amount) => sql`coalesce(${monthly}, 0) >= ${amount}`,
    atMost: (amount) => sql`(${billsNothing} or (not ${lacksLines} and ${monthly} <= ${amount}))`,
    order(direction) {
      const byCurrency = sql`${inOwn("currency")} nulls last, ${inOwn("monthly")}::numeric ${direction}`;
      return into ? sql`${monthly} ${direction} nulls last, ${byCurrency}` : byCurrency;
    },
  };
}
