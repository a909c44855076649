import { max, min } from "date-fns";
import { Decimal } from "decimal.js";
import { and, eq, getTableColumns, inArray, isNotNull, isNull, ne, or, sql } from "drizzle-orm";
import { compact, groupBy, pick, sortBy, sumBy } from "es-toolkit";
import type { BudgetCheck, Rate, Spending } from "@/lib/identity/core/spending";
import { accounts, users } from "@/lib/identity/tables";
import {
  dayOf,
  type DayRange,
  daysOfMonth,
  hoursBetween,
  monthOf,
  shiftDay,
  shiftMonth,
  startOf,
} from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { given } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import { total } from "@/lib/platform/money";
import { CONFIRMED } from "@/lib/provisioning/core/run-states";
import { endOf, ratesOf } from "@/lib/provisioning/guardrails/spending";
import { inEffectOn } from "@/lib/provisioning/store/allocations";
import { allocations, costCentres, deployments, runs } from "@/lib/provisioning/tables";
import { exchangeRatesOf, rateInto } from "../costs/exchange";
import { sumSpend } from "../costs/spend";
import { type Budget, budgets } from "../tables";

export interface RatedBudget extends Budget {
  name: string;
  /** What one of a currency counts for in it today. Nothing if it does not count. */
  rateOf(currency: string): string | undefined;
}

type Scope = Pick<Spending, "deploymentId" | "ownerId" | "shares">;

/** How much of a deployment's spend counts against a budget, from 0 to 1. */
function weightOf(budget: Budget, { deploymentId, ownerId, shares }: Scope): number {
  if (budget.costCentreId)
    return sumBy(shares, ({ costCentreId, percent }) =>
      costCentreId === budget.costCentreId ? Number(percent) / 100 : 0,
    );
  return Number(
    (!budget.deploymentId || budget.deploymentId === deploymentId) &&
      (!budget.userId || budget.userId === ownerId),
  );
}

/** A monthly budget is held against this month and the next, which is the first whole one. */
export function periodsOf({ firstDay, lastDay }: Budget, now: Date): DayRange[] {
  const month = monthOf(dayOf(now));
  return firstDay && lastDay
    ? [{ from: firstDay, to: lastDay }]
    : [daysOfMonth(month), daysOfMonth(shiftMonth(month, 1))];
}

function costIn(
  period: DayRange,
  budget: RatedBudget,
  { rates, then, endsAt }: Pick<Spending, "rates" | "then" | "endsAt">,
  now: Date,
): Decimal {
  const [start, end] = [
    max([now, startOf(period.from)]),
    min(compact([startOf(shiftDay(period.to, 1)), endsAt])),
  ];
  const sum = (some: Rate[], part: "hourly" | "upfront"): Decimal =>
    new Decimal(total(some.map((one) => new Decimal(one[part]).times(budget.rateOf(one.currency) ?? 0))));
  const over = (some: Rate[], from: Date, to: Date): Decimal =>
    sum(some, "hourly").times(Math.max(0, hoursBetween(from, to)));
  const turn = then?.at ?? end;
  const paidNow = period.from <= dayOf(now) && dayOf(now) <= period.to ? sum(rates, "upfront") : 0;
  return over(rates, start, min([turn, end]))
    .plus(over(then?.rates ?? [], max([turn, start]), end))
    .plus(paidNow);
}

/** What runs, and what is confirmed to. */
export async function commitmentsOf(
  db: Db,
  teamId: string,
  now: Date,
): Promise<Omit<Spending, "fullScale">[]> {
  const rows = await db
    .select({
      ...pick(getTableColumns(deployments), [
        "id",
        "ownerId",
        "price",
        "expiresAt",
        "lifetimeDays",
        "protected",
      ]),
      sandbox: accounts.sandbox,
      confirmed: runs.priceAfter,
    })
    .from(deployments)
    .innerJoin(accounts, eq(accounts.id, deployments.accountId))
    .leftJoin(
      runs,
      and(
        eq(runs.deploymentId, deployments.id),
        isNull(runs.finishedAt),
        inArray(runs.status, CONFIRMED),
        ne(runs.kind, "destroy"),
      ),
    )
    .where(
      and(
        eq(deployments.teamId, teamId),
        isNull(deployments.removedAt),
        or(isNotNull(deployments.price), isNotNull(runs.id)),
      ),
    );
  const shares = groupBy(
    await db
      .select()
      .from(allocations)
      .where(and(eq(allocations.teamId, teamId), inEffectOn(dayOf(now)))),
    ({ subject }) => subject,
  );
  return rows.map((row) => ({
    ...{ teamId, deploymentId: row.id, ownerId: row.ownerId, sandbox: row.sandbox },
    shares: shares[row.id] ?? [],
    rates: ratesOf(row.confirmed ?? row.price, row.price),
    endsAt: endOf(row),
  }));
}

export function committedIn(
  budget: RatedBudget,
  period: DayRange,
  commitments: Omit<Spending, "fullScale">[],
  now: Date,
): Decimal {
  const own = commitments.filter(({ sandbox }) => sandbox === budget.sandbox);
  return new Decimal(total(own.map((one) => costIn(period, budget, one, now).times(weightOf(budget, one)))));
}

/** Bills come late, so `spent` takes the nodes' estimate for a recent day where that is more. */
export async function spentIn(
  db: Db,
  budget: Budget,
  period: DayRange,
  now: Date,
): Promise<{ billed: string; spent: string }> {
  const { teamId, deploymentId, costCentreId, userId } = budget;
  const by = costCentreId ? "costCentre" : userId ? "owner" : "deployment";
  const days = await sumSpend(
    db,
    { ...period, teamId, by, tag: "", purse: budget, deploymentId: deploymentId ?? undefined },
    { day: sql<string>`day::text` },
    given(costCentreId ?? userId ?? undefined, (key) => sql`key = ${key}`),
  );
  const unsettled = shiftDay(dayOf(now), -1);
  return {
    billed: total(days.map(({ billed }) => billed)),
    spent: total(
      days.map(({ day, billed, estimate }) =>
        day >= unsettled ? Decimal.max(billed, estimate ?? 0) : billed,
      ),
    ),
  };
}

export async function namedBudgets(db: Db, teamId: string): Promise<RatedBudget[]> {
  const rates = await exchangeRatesOf(db, teamId);
  const rows = await db
    .select({
      ...getTableColumns(budgets),
      name: sql<string>`coalesce(${deployments.name}, ${costCentres.name}, ${users.name}, '')`,
    })
    .from(budgets)
    .leftJoin(deployments, eq(deployments.id, budgets.deploymentId))
    .leftJoin(costCentres, eq(costCentres.id, budgets.costCentreId))
    .leftJoin(users, eq(users.id, budgets.userId))
    .where(and(eq(budgets.teamId, teamId), isNull(deployments.removedAt)))
    .orderBy(sql`${deployments.name} nulls first`, budgets.createdAt);
  return rows.map((budget) => ({
    ...budget,
    rateOf: (currency) => rateInto(budget, currency, dayOf(new Date()), rates),
  }));
}

export async function checkBudgets(db: Db, spending: Spending): Promise<BudgetCheck[]> {
  const { teamId, sandbox, rates, fullScale, deploymentId } = spending;
  const now = new Date();
  const binding = (await namedBudgets(db, teamId)).filter(
    (budget) =>
      budget.sandbox === sandbox &&
      rates.some(({ currency }) => budget.rateOf(currency)) &&
      weightOf(budget, spending) > 0 &&
      (budget.lastDay ?? "9") >= dayOf(now),
  );
  if (binding.length === 0) return [];
  const others = (await commitmentsOf(db, teamId, now)).filter((one) => one.deploymentId !== deploymentId);

  const checks = [];
  for (const budget of binding) {
    const periods: BudgetCheck[] = [];
    for (const period of periodsOf(budget, now)) {
      const { billed, spent } = await spentIn(db, budget, period, now);
      const committed = committedIn(budget, period, others, now);
      const room = new Decimal(budget.amount).minus(spent).minus(committed);
      const needed = committedIn(budget, period, [spending], now);
      periods.push({
        ...pick(budget, ["id", "name", "currency", "blocks", "amount"]),
        ...period,
        spent: new Decimal(spent).toFixed(2),
        committed: committed.toFixed(2),
        needed: needed.toFixed(2),
        left: room.minus(needed).toFixed(2),
        leftAtFullScale: room
          .minus(committedIn(budget, period, [{ ...spending, rates: fullScale }], now))
          .toFixed(2),
        exhausted: !budget.firstDay && new Decimal(billed).gte(budget.amount),
      });
    }
    // A period in which it spends nothing cannot stand in its way.
    const touched = periods.filter(({ needed }, index) => index === 0 || Number(needed) > 0);
    checks.push(
      found(sortBy(touched, [({ exhausted }) => Number(!exhausted), ({ left }) => Number(left)])[0]),
    );
  }
  return checks;
}
