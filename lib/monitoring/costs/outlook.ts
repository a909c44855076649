import { Decimal } from "decimal.js";
import { and, eq, gte, not, type SQL, sql } from "drizzle-orm";
import {
  dayOf,
  daysOfMonth,
  eachDay,
  hoursBetween,
  hoursByDay,
  monthOf,
  shiftDay,
  startOf,
} from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { sumOf } from "@/lib/platform/db/rows";
import { currenciesAmong, type SpendCurrency, total } from "@/lib/platform/money";
import { billLines, dailyUsage, fleets } from "../tables";
import { convertedPurses, exchangeRatesOf, rateInto } from "./exchange";
import { reported } from "./reports";

/** Bills of the last two days may be missing or partial. */
const UNSETTLED_DAYS = 2;
const USUAL_DAYS = 7;
const FEWEST_USUAL_DAYS = 3;

/** Where one currency stands this month. */
export interface Outlook extends SpendCurrency {
  billed: string;
  /** Running nodes at their present prices. Null if no node has a price. */
  hourly: string | null;
  forecast: string;
  saved: string;
  /** Each day of the month so far. `likely` takes the estimate for a day whose bill has not settled. */
  days: { day: string; billed: string; likely: string }[];
  /** The dearest of the last three days, by bill or estimate. */
  latestDay: string;
  /** The mean of the week before those, if there is enough of it. */
  usualDay: string | undefined;
}

export interface DaySpend {
  day: string;
  billed: string;
  /** Without purchases, refunds and adjustments. */
  recurring: string;
  estimate: string;
  saved: string;
}

/**
 * Settled bills, then for each later day the nodes' estimate and burn rate, plus `restPerDay`:
 * what the last settled day was billed for anything but priced nodes.
 */
export function project(
  days: DaySpend[],
  hourly: string | null,
  restPerDay: string,
  now: Date,
): Omit<Outlook, keyof SpendCurrency> {
  const today = dayOf(now);
  const settled = shiftDay(today, -UNSETTLED_DAYS);
  const month = daysOfMonth(monthOf(today));
  const rest = new Decimal(restPerDay).div(24);
  const on = (day: string): Partial<DaySpend> => days.find((one) => one.day === day) ?? {};
  const unsettled = hoursByDay(startOf(shiftDay(settled, 1)), now).map(([day, hours]) => {
    const { billed = 0, recurring = 0, estimate = 0 } = on(day);
    const likely = Decimal.max(recurring, rest.times(hours).plus(estimate));
    return { day, likely, oneOff: new Decimal(billed).minus(recurring) };
  });
  const thisMonth = days.filter(({ day }) => day >= month.from);
  const usual = days.filter(
    ({ day, recurring }) => day < settled && day >= shiftDay(settled, -USUAL_DAYS) && Number(recurring) > 0,
  );
  const forecast = total([
    ...thisMonth.filter(({ day }) => day <= settled).map(({ billed }) => billed),
    ...unsettled.filter(({ day }) => day >= month.from).flatMap(({ likely, oneOff }) => [likely, oneOff]),
    rest.plus(hourly ?? 0).times(hoursBetween(now, startOf(shiftDay(month.to, 1)))),
  ]);
  return {
    hourly,
    billed: total(thisMonth.map(({ billed }) => billed)),
    saved: total(thisMonth.map(({ saved }) => saved)),
    forecast: new Decimal(forecast).toFixed(2),
    days: thisMonth.map(({ day, billed }) => {
      const open = unsettled.find((one) => one.day === day);
      return { day, billed, likely: open ? open.likely.plus(open.oneOff).toFixed(2) : billed };
    }),
    latestDay: Decimal.max(on(settled).recurring ?? 0, ...unsettled.map(({ likely }) => likely)).toFixed(2),
    usualDay:
      usual.length < FEWEST_USUAL_DAYS
        ? undefined
        : new Decimal(total(usual.map(({ recurring }) => recurring))).div(usual.length).toFixed(2),
  };
}

function dayAndCurrency<Table extends typeof billLines | typeof dailyUsage>({
  day,
  currency,
  sandbox,
}: Table): Pick<Table, "day" | "currency" | "sandbox"> {
  return { day, currency, sandbox };
}

/** One for each currency in which the team, or one of its deployments, has spent lately. Real money comes first. */
export async function outlooksOf(
  db: Db,
  teamId: string,
  now: Date,
  deploymentId?: string | null,
): Promise<Outlook[]> {
  const today = dayOf(now);
  const settled = shiftDay(today, -UNSETTLED_DAYS);
  const from = [`${monthOf(today)}-01`, shiftDay(settled, -USUAL_DAYS)].sort()[0] ?? today;
  const own = (table: typeof billLines | typeof dailyUsage | typeof fleets): SQL | undefined =>
    and(eq(table.teamId, teamId), deploymentId ? eq(table.deploymentId, deploymentId) : undefined);

  const isRest = sql`not one_off and day = ${settled}
    and not exists (select from nodes where nodes.deployment_id = bill_lines.deployment_id and nodes.id = resource_id and hourly is not null)
    and not (saved is not null and exists (select from fleets where fleets.deployment_id = bill_lines.deployment_id and hourly is not null))
    and not exists (select from deployments d where d.id = bill_lines.deployment_id and d.status = 'destroyed')`;
  const bills = await db
    .select({
      ...dayAndCurrency(billLines),
      billed: sumOf(billLines.amount),
      recurring: sumOf(billLines.amount, not(billLines.oneOff)),
      rest: sumOf(billLines.amount, isRest),
      saved: sumOf(billLines.saved),
    })
    .from(billLines)
    .where(and(own(billLines), gte(billLines.day, from)))
    .groupBy(billLines.day, billLines.currency, billLines.sandbox);
  const usage = await db
    .select({
      ...dayAndCurrency(dailyUsage),
      estimate: sumOf(dailyUsage.estimate),
      saved: sumOf(dailyUsage.saved),
    })
    .from(dailyUsage)
    .where(and(own(dailyUsage), gte(dailyUsage.day, from)))
    .groupBy(dailyUsage.day, dailyUsage.currency, dailyUsage.sandbox);
  const burning = await db
    .select({ currency: fleets.currency, sandbox: fleets.sandbox, hourly: sumOf(fleets.hourly) })
    .from(fleets)
    .where(own(fleets))
    .groupBy(fleets.currency, fleets.sandbox);

  const currencies = currenciesAmong([...bills, ...usage, ...burning]);
  const rates = await exchangeRatesOf(db, teamId);
  return [...currencies, ...convertedPurses(currencies, rates)].map((purse) => {
    /** Those of the rows that count towards it, each at its rate. */
    const amounts = <Row extends { currency: string | null; sandbox: boolean; day?: string }>(
      rows: Row[],
      amountOf: (row: Row) => string,
      day?: string,
    ): Decimal[] =>
      rows.flatMap((row) => {
        const rate =
          row.sandbox === purse.sandbox &&
          (!day || row.day === day) &&
          rateInto(purse, row.currency, row.day ?? today, rates);
        return rate ? [new Decimal(amountOf(row)).times(rate)] : [];
      });
    const days = eachDay({ from, to: today }).map((day): DaySpend => ({
      day,
      billed: total(amounts(bills, ({ billed }) => billed, day)),
      recurring: total(amounts(bills, ({ recurring }) => recurring, day)),
      estimate: total(amounts(usage, ({ estimate }) => estimate, day)),
      saved: total(amounts([...bills, ...usage], ({ saved }) => saved, day)),
    }));
    const hourly = amounts(burning, (fleet) => fleet.hourly);
    return {
      ...purse,
      ...project(
        days,
        hourly.length > 0 ? total(hourly) : null,
        total(amounts(bills, ({ rest }) => rest)),
        now,
      ),
    };
  });
}

export function teamOutlooks(db: Db, teamId: string, now = new Date()): Promise<Outlook[]> {
  const compute = (): Promise<Outlook[]> => outlooksOf(db, teamId, now);
  return dayOf(now) === dayOf(new Date()) ? reported(db, teamId, "daily outlooks", compute) : compute();
}
