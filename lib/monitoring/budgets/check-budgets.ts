import { addYears } from "date-fns";
import { Decimal } from "decimal.js";
import { compact, partition, pick, sortBy } from "es-toolkit";
import type { BudgetCheck, BudgetQuestion } from "@/lib/identity/core/spending";
import { type DayRange, daysOfMonth, monthOf, shiftMonth } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import { commitmentsOf } from "../costs/commitments";
import { committedIn, remainderOf } from "../costs/outlook";
import { type Commitment, limitedJobsCost, projectedCost, type Span, within } from "../costs/projection";
import { payerOf, weightIn } from "../costs/scope";
import { spentIn, spentSince } from "../costs/spent";
import { type NamedBudget, namedBudgets, periodOf } from "./named-budgets";

const NOTHING_RUNS = {
  nodes: [],
  rest: [],
  seen: "stale",
  jobs: [],
  outlays: [],
} satisfies Partial<Commitment>;
/** A smaller difference is only rounding. */
const CENT = 0.01;

function appliesTo(
  budget: NamedBudget,
  { sandbox, currencies, deploymentId, after, outlay }: BudgetQuestion,
): boolean {
  return (
    !budget.lapsed &&
    budget.sandbox === sandbox &&
    currencies.some(budget.rateOf) &&
    compact([after, outlay && payerOf(outlay, after)]).some(
      (payer) => weightIn(budget, deploymentId, payer) > 0,
    )
  );
}

/** A monthly budget is checked for this month and the next, which is the first whole one. */
function periodsOf(budget: NamedBudget, now: Date): DayRange[] {
  const period = periodOf(budget, now);
  return budget.firstDay ? [period] : [period, daysOfMonth(shiftMonth(monthOf(period.from), 1))];
}

/** Finds every budget that a change falls under, and what the change would leave of each. */
export async function checkBudgets(db: Db, question: BudgetQuestion): Promise<BudgetCheck[]> {
  const { teamId, sandbox, deploymentId, outlay, hours } = question;
  const now = new Date();
  const applicable = (await namedBudgets(db, teamId, now)).filter((budget) => appliesTo(budget, question));
  if (applicable.length === 0) return [];
  const [[known = NOTHING_RUNS], others] = partition(
    await commitmentsOf(db, teamId, now),
    (one) => one.deploymentId === deploymentId,
  );
  const own = { ...known, deploymentId, sandbox };
  const before = question.before && { ...own, spending: question.before };
  const after = { ...own, spending: question.after, outlays: compact([...own.outlays, outlay]) };

  const checks = [];
  for (const budget of applicable) {
    const periods = periodsOf(budget, now);
    const past = await spentSince(db, budget, found(periods[0]).from, now);
    const costBefore = (span: Span): Decimal =>
      before ? projectedCost(budget, before, span) : new Decimal(0);
    const inPeriods = periods.map((period): BudgetCheck => {
      const span = within(remainderOf(period, now), hours);
      const spent = new Decimal(spentIn(past, period, "likely"));
      const was = costBefore(span);
      const will = projectedCost(budget, after, span);
      // A short job must not take the money that a longer one was admitted with.
      const later = { now, from: span.to, to: outlay ? remainderOf(period, now).to : span.to };
      const rest = committedIn(budget, others, past, span).plus(
        limitedJobsCost(budget, [...others, { ...own, spending: question.after }], later),
      );
      const available = new Decimal(budget.amount).minus(spent).minus(rest);
      // A job needs only its own cost. A plan needs that of its whole deployment.
      const taken = outlay ? was : 0;
      return {
        ...pick(budget, ["id", "name", "currency", "blocks", "amount", "ended"]),
        ...period,
        spent: spent.toFixed(2),
        committed: rest.plus(taken).toFixed(2),
        needed: will.minus(taken).toFixed(2),
        left: available.minus(will).toFixed(2),
        leftAtFullScale: available.minus(projectedCost(budget, after, span, true)).toFixed(2),
        adds: will.minus(was).gte(CENT),
        exhausted: spent.gte(budget.amount),
      };
    });
    const present = found(inPeriods[0]);
    if (!budget.ended && !present.exhausted) {
      checks.push(tightest(inPeriods));
      continue;
    }
    // With no money left, any added cost is too much, even if it comes after the period.
    const ahead = { now, from: now, to: addYears(now, 1) };
    checks.push({ ...present, adds: projectedCost(budget, after, ahead).minus(costBefore(ahead)).gte(CENT) });
  }
  return checks;
}

/** Picks the period with least money left, preferring one that the change overdraws. A later one in which it spends nothing is ignored. */
function tightest(periods: BudgetCheck[]): BudgetCheck {
  const touched = periods.filter(({ needed }, index) => index === 0 || Number(needed) > 0);
  return found(
    sortBy(touched, [({ adds, left }) => Number(!(adds && Number(left) < 0)), ({ left }) => Number(left)])[0],
  );
}
