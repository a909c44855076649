import { max } from "date-fns";
import { Decimal } from "decimal.js";
import { and, between, eq, gte, isNotNull, sql, type SQL } from "drizzle-orm";
import {
  dayOf,
  type DayRange,
  daysOfMonth,
  hoursBetween,
  monthOf,
  shiftDay,
  startOf,
} from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { given, sumOf } from "@/lib/platform/db/rows";
import { currenciesAmong, type Money, type SpendCurrency, total, totalAt } from "@/lib/platform/money";
import { billLines, dailyUsage, fleets } from "../tables";
import { commitmentsOf } from "./commitments";
import { convertedCurrencies, exchangeRatesOf, rateInto } from "./exchange";
import { type Commitment, projectedTotal, type Span } from "./projection";
import type { BudgetScope } from "./scope";
import { lastSettledDay, type Spent, spentIn, spentSince } from "./spent";

const USUAL_DAYS = 7;
const MIN_USUAL_DAYS = 3;

const fleetRates = sql`${fleets}, jsonb_array_elements(${fleets.rates}) rate`;
const rateCurrency = sql<string>`rate ->> 'currency'`;

/** An outlook is what has been spent in one currency in a period, and what will be. */
export interface Outlook extends SpendCurrency {
  billed: string;
  /** This is the bills, with estimates for what they still lack. */
  spent: string;
  forecast: string;
  /** Each day of the period so far has an entry. `likely` takes the estimate for a day whose bill has not settled. */
  days: { day: string; billed: string; likely: string }[];
  /** This is the most expensive of the last three days, by bill or estimate. */
  latestDay: string;
  /** This is the daily mean of the week before those days, if enough of it had spend. */
  usualDay: string | undefined;

  /** The running nodes cost this much at their present prices. It is null if no node has a price. */
  hourly: string | null;
  saved: string;
}

/** Gives the part of a period that is still to come. */
export function remainderOf({ from, to }: DayRange, now: Date): Span {
  return { now, from: max([now, startOf(from)]), to: max([now, startOf(shiftDay(to, 1))]) };
}

/** Adds up what a scope will still spend, on these deployments and on what runs outside any. */
export function committedIn(
  scope: BudgetScope,
  commitments: Commitment[],
  { otherHourly }: Spent,
  span: Span,
): Decimal {
  return projectedTotal(scope, commitments, span).plus(otherHourly.times(hoursBetween(span.from, span.to)));
}

export async function outlookOf(
  db: Db,
  scope: BudgetScope,
  period: DayRange,
  commitments: Commitment[],
  now: Date,
): Promise<Omit<Outlook, keyof SpendCurrency>> {
  const settled = lastSettledDay(now);
  const usualFrom = shiftDay(settled, -USUAL_DAYS);
  const past = await spentSince(db, scope, period.from < usualFrom ? period.from : usualFrom, now);
  const spent = new Decimal(spentIn(past, period, "likely"));
  const usual = past.days.filter(
    ({ day, recurring }) => usualFrom <= day && day < settled && Number(recurring) > 0,
  );
  return {
    billed: spentIn(past, period, "billed"),
    spent: spent.toFixed(2),
    forecast: spent.plus(committedIn(scope, commitments, past, remainderOf(period, now))).toFixed(2),
    days: past.days
      .filter(({ day }) => period.from <= day && day <= period.to)
      .map(({ day, billed, likely }) => ({
        day,
        billed,
        likely: likely === billed ? billed : new Decimal(likely).toFixed(2),
      })),
    latestDay: Decimal.max(
      ...past.days.filter(({ day }) => day >= settled).map(({ recurring }) => recurring),
    ).toFixed(2),
    usualDay:
      usual.length < MIN_USUAL_DAYS
        ? undefined
        : new Decimal(total(usual.map(({ recurring }) => recurring))).div(usual.length).toFixed(2),
    ...(await burnAndSavingOf(db, scope, period)),
  };
}

/** Nodes are known by deployment alone, so a person or a cost centre has neither figure. */
async function burnAndSavingOf(
  db: Db,
  scope: BudgetScope,
  period: DayRange,
): Promise<Pick<Outlook, "hourly" | "saved">> {
  if (scope.costCentreId || scope.userId) return { hourly: null, saved: "0" };
  const own = (table: typeof billLines | typeof dailyUsage | typeof fleets): SQL | undefined =>
    and(
      eq(table.teamId, scope.teamId),
      eq(table.sandbox, scope.sandbox),
      given(scope.deploymentId ?? undefined, (id) => eq(table.deploymentId, id)),
    );
  const saved: Money[] = [];
  for (const table of [billLines, dailyUsage])
    saved.push(
      ...(await db
        .select({ currency: sql<string>`${table.currency}`, amount: sumOf(table.saved) })
        .from(table)
        .where(and(own(table), isNotNull(table.currency), between(table.day, period.from, period.to)))
        .groupBy(table.currency)),
    );
  const hourly = (
    await db
      .select({ currency: rateCurrency, amount: sumOf(sql`(rate ->> 'hourly')::numeric`) })
      .from(fleetRates)
      .where(own(fleets))
      .groupBy(rateCurrency)
  ).filter(({ currency }) => scope.rateOf(currency));
  return {
    hourly: hourly.length > 0 ? totalAt(scope.rateOf, hourly).toFixed() : null,
    saved: totalAt(scope.rateOf, saved).toFixed(),
  };
}

/** Lists the currencies in which a team's nodes run, or in which it has spent since that day. */
export async function currenciesSince(db: Db, teamId: string, from: string): Promise<SpendCurrency[]> {
  const seen: Parameters<typeof currenciesAmong>[0] = await db
    .selectDistinct({ currency: rateCurrency, sandbox: sql<boolean>`sandbox` })
    .from(fleetRates)
    .where(eq(fleets.teamId, teamId));
  for (const table of [billLines, dailyUsage])
    seen.push(
      ...(await db
        .selectDistinct({ currency: table.currency, sandbox: table.sandbox })
        .from(table)
        .where(and(eq(table.teamId, teamId), gte(table.day, from)))),
    );
  return currenciesAmong(seen);
}

/** Gives an outlook for each currency in which the team has spent lately. Real money comes first. */
export async function outlooksOf(db: Db, teamId: string, now: Date): Promise<Outlook[]> {
  const today = dayOf(now);
  const month = daysOfMonth(monthOf(today));
  const from = [month.from, shiftDay(lastSettledDay(now), -USUAL_DAYS)].sort()[0] ?? today;
  const currencies = await currenciesSince(db, teamId, from);
  const rates = await exchangeRatesOf(db, teamId);
  const commitments = await commitmentsOf(db, teamId, now);
  const outlooks = [];
  for (const target of [...currencies, ...convertedCurrencies(currencies, rates)]) {
    const scope: BudgetScope = {
      ...target,
      teamId,
      rateOf: (currency) => rateInto(target, currency, today, rates),
    };
    outlooks.push({ ...target, ...(await outlookOf(db, scope, month, commitments, now)) });
  }
  return outlooks;
}
