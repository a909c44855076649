import { and, between, desc, eq, gte, inArray, isNull, lt, min, or, sql, type SQL } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { accounts } from "@/lib/identity/tables";
import { type DayRange, eachDay, shiftDay, startOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { billingDayOf, given } from "@/lib/platform/db/rows";
import { deployments, runs } from "@/lib/provisioning/tables";
import { billDays, billLines } from "../tables";
import type { SpendFilter } from "./spend";

const LISTED_RUNS = 20;

export interface PriceChangeRun {
  id: string;
  number: number;
  day: string;
  deploymentId: string;
  deployment: string;
  monthlyChange: string;
}

/** Gives the range of the same length that ends just before this one. */
export function periodBefore(range: DayRange): DayRange {
  return { from: shiftDay(range.from, -eachDay(range).length), to: shiftDay(range.from, -1) };
}

/** Gives the first day for which every account with spend in the range has bills, if that is after `since`. */
export async function collectedOnlyFrom(
  db: Db,
  { teamId, from, to, purse, accountId, deploymentId }: SpendFilter,
  since: string,
): Promise<string | null> {
  const spending = db
    .select({ id: billLines.accountId })
    .from(billLines)
    .where(
      and(
        eq(billLines.teamId, teamId),
        between(billLines.day, from, to),
        eq(billLines.sandbox, purse?.sandbox ?? false),
        purse?.converted ? undefined : eq(billLines.currency, purse?.currency ?? ""),
        given(accountId, (id) => eq(billLines.accountId, id)),
        given(deploymentId, (id) => eq(billLines.deploymentId, id)),
      ),
    );
  const [latest] = await db
    .select({ day: min(billDays.day) })
    .from(billDays)
    .where(inArray(billDays.accountId, spending))
    .groupBy(billDays.accountId)
    .orderBy(desc(min(billDays.day)))
    .limit(1);
  return latest?.day && latest.day > since ? latest.day : null;
}

/** Lists the applied runs that changed a price, with the largest change first. */
export function priceChangesIn(
  db: Db,
  { teamId, from, to, purse, accountId, deploymentId }: SpendFilter,
): Promise<PriceChangeRun[]> {
  const monthly = (price: PgColumn): SQL =>
    sql`coalesce((select (one ->> 'monthly')::numeric from jsonb_array_elements(${price} -> 'totals') one where one ->> 'currency' = ${purse?.currency ?? ""}), 0)`;
  const change = sql`${monthly(runs.priceAfter)} - ${monthly(runs.priceBefore)}`;
  return db
    .select({
      id: runs.id,
      number: runs.number,
      day: sql<string>`${billingDayOf(runs.finishedAt)}::text`,
      deploymentId: deployments.id,
      deployment: deployments.name,
      monthlyChange: sql<string>`(${change})::text`,
    })
    .from(runs)
    .innerJoin(deployments, eq(deployments.id, runs.deploymentId))
    .innerJoin(accounts, eq(accounts.id, deployments.accountId))
    .where(
      and(
        eq(runs.teamId, teamId),
        eq(runs.status, "succeeded"),
        gte(runs.finishedAt, startOf(from)),
        lt(runs.finishedAt, startOf(shiftDay(to, 1))),
        eq(accounts.sandbox, purse?.sandbox ?? false),
        // A removed sample's spend is deleted, so its runs are left out too.
        or(isNull(accounts.sample), isNull(accounts.removedAt)),
        given(accountId, (id) => eq(accounts.id, id)),
        given(deploymentId, (id) => eq(deployments.id, id)),
        sql`${change} <> 0`,
      ),
    )
    .orderBy(sql`abs(${change}) desc`, runs.finishedAt)
    .limit(LISTED_RUNS);
}
