import { min } from "date-fns";
import { Decimal } from "decimal.js";
import { sql, type SQL } from "drizzle-orm";
import { groupBy } from "es-toolkit";
import { dayOf, type DayRange, eachDay, hoursBetween, shiftDay, startOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { given } from "@/lib/platform/db/rows";
import { total } from "@/lib/platform/money";
import type { BudgetScope } from "./scope";
import { sumSpend } from "./spend";

/** Bills of the last two days may be missing or partial. */
const UNSETTLED_DAYS = 2;

export function lastSettledDay(now: Date): string {
  return shiftDay(dayOf(now), -UNSETTLED_DAYS);
}

/** Matches a recurring bill line that no node's price covers, such as a disk, traffic or a file system. */
export function isBesidesNodes(line: SQL): SQL {
  return sql`not ${line}.one_off
    and not exists (select from nodes where nodes.deployment_id = ${line}.deployment_id and nodes.id = ${line}.resource_id and hourly is not null)
    and not (${line}.saved is not null and exists (select from fleets where fleets.deployment_id = ${line}.deployment_id and rates <> '[]'))
    and not exists (select from deployments d where d.id = ${line}.deployment_id and d.status = 'destroyed')`;
}

/** This splits one day's bills and estimates by what they are for. */
export interface DaySpend {
  day: string;
  billed: string;
  /** This is the bill without purchases, refunds and adjustments. */
  recurring: string;
  /** The estimate covers only the nodes. */
  estimate: string;
  /** Subscriptions were ordered for this much. */
  ordered: string;
  /** This part of `estimate` and `ordered` has no matching line in the bill. */
  unbilled: string;
}

export interface SpentDay {
  day: string;
  billed: string;
  /** This is the bill, with estimates for what it lacks. */
  likely: string;
  /** This is `likely` without purchases, refunds and adjustments. */
  recurring: string;
}

/** `restPerDay` is what the last settled day was billed for anything but priced nodes. */
export function spentOn(spend: DaySpend, restPerDay: string, now: Date): SpentDay {
  const { day, billed, recurring, estimate, ordered, unbilled } = spend;
  if (day <= lastSettledDay(now)) return { day, billed, recurring, likely: total([billed, unbilled]) };
  const hours = hoursBetween(startOf(day), min([now, startOf(shiftDay(day, 1))]));
  const metered = Decimal.max(recurring, new Decimal(restPerDay).times(hours).div(24).plus(estimate));
  const oneOff = new Decimal(billed).minus(recurring);
  const likely = metered.plus(Number(ordered) > 0 ? Decimal.max(oneOff, ordered) : oneOff);
  return { day, billed, recurring: metered.toFixed(), likely: likely.toFixed() };
}

export interface Spent {
  /** The days start at the one that was asked for, or at the last settled one if that is earlier, and end today. */
  days: SpentDay[];
  /** This much is billed each hour outside the running deployments, such as for kept storage. */
  otherHourly: Decimal;
}

export async function spentSince(db: Db, scope: BudgetScope, first: string, now: Date): Promise<Spent> {
  const { teamId, deploymentId, costCentreId, userId } = scope;
  const settled = lastSettledDay(now);
  const range: DayRange = { from: first < settled ? first : settled, to: dayOf(now) };
  const by = costCentreId ? "costCentre" : userId ? "owner" : "deployment";
  const rows = await sumSpend(
    db,
    {
      ...range,
      teamId,
      by,
      tag: "",
      purse: scope,
      deploymentId: deploymentId ?? undefined,
      withOrders: true,
    },
    {
      day: sql<string>`day::text`,
      oneOff: sql<boolean>`one_off`,
      // A run that orders a subscription can end on the day after the cloud billed it. A credit does not count as that bill.
      unbilled: sql<boolean>`estimate is not null and not exists (select from bill_lines b where b.deployment_id = spend.deployment_id
        and case when spend.one_off then b.one_off and b.amount >= 0 and b.day between spend.day - 1 and spend.day else b.day = spend.day end)`,
      rest: sql<
        "running" | "other" | null
      >`case when day = ${settled} and resource_id is not null and ${isBesidesNodes(sql`spend`)}
        then case when running then 'running' else 'other' end end`,
    },
    given(costCentreId ?? userId ?? undefined, (key) => sql`key = ${key}`),
  );
  type Row = (typeof rows)[number];
  const sum = (
    some: Row[],
    part: "billed" | "estimate",
    counts: (row: Row) => unknown = () => true,
  ): string => total(some.filter(counts).map((row) => row[part]));
  const restPerDay = sum(rows, "billed", ({ rest }) => rest);
  const byDay = groupBy(rows, ({ day }) => day);
  const days = eachDay(range).map((day) => {
    const own = byDay[day] ?? [];
    const spend = {
      day,
      billed: sum(own, "billed"),
      recurring: sum(own, "billed", ({ oneOff }) => !oneOff),
      estimate: sum(own, "estimate", ({ oneOff }) => !oneOff),
      ordered: sum(own, "estimate", ({ oneOff }) => oneOff),
      unbilled: sum(own, "estimate", ({ unbilled }) => unbilled),
    };
    return spentOn(spend, restPerDay, now);
  });
  return { days, otherHourly: new Decimal(sum(rows, "billed", ({ rest }) => rest === "other")).div(24) };
}

export function spentIn({ days }: Spent, { from, to }: DayRange, part: "billed" | "likely"): string {
  return total(days.filter(({ day }) => from <= day && day <= to).map((day) => day[part]));
}
