import { addMilliseconds, max, min } from "date-fns";
import { millisecondsInHour } from "date-fns/constants";
import { Decimal } from "decimal.js";
import { clamp, isNil, sumBy } from "es-toolkit";
import type { Outlay, Spending } from "@/lib/identity/core/spending";
import { hoursBetween } from "@/lib/platform/calendar";
import { totalAt } from "@/lib/platform/money";
import { payerOf, type BudgetScope, weightIn } from "./scope";

interface Hourly {
  currency: string;
  hourly: string;
}

/** A commitment holds all that a deployment's future cost depends on. */
export interface Commitment {
  deploymentId: string | undefined;
  sandbox: boolean;
  spending: Spending;
  /** `nodes` has the rates of the nodes as last seen. `rest` is what the last settled day was billed for anything else. */
  nodes: Hourly[];
  rest: Hourly[];
  /** `stale` nodes were seen before the last change. `partial` means that some are missing or unpriced, or that no day has settled. */
  seen: "stale" | "partial" | "whole";
  /** These are the running jobs' shares of the nodes' cost. */
  jobs: (Hourly & Pick<Outlay, "memberId" | "costCentreId" | "hours">)[];
  outlays: Outlay[];
}

export interface Span {
  /** Neither end of the span is before this time. */
  now: Date;
  from: Date;
  to: Date;
}

/** Cuts a span off so many hours from now, if a number is given. */
export function within(span: Span, hours: number | null | undefined): Span {
  const { now, from, to } = span;
  if (isNil(hours)) return span;
  return { now, from, to: min([to, max([from, addMilliseconds(now, hours * millisecondsInHour)])]) };
}

const ZERO = new Decimal(0);
const sum = (amounts: Decimal[]): Decimal => Decimal.sum(ZERO, ...amounts);

/** Adds up one amount of each row, in the scope's currency. */
function inCurrency<Part extends string>(
  scope: BudgetScope,
  rows: Record<"currency" | NoInfer<Part>, string>[],
  part: Part,
): Decimal {
  const amounts = rows.map((row) => ({ currency: row.currency, amount: row[part] }));
  return totalAt(scope.rateOf, amounts);
}

/** Gives what a deployment costs an hour now. Its quote fills in for what has not been observed. */
function presentRate(scope: BudgetScope, { spending: { baseline }, nodes, rest, seen }: Commitment): Decimal {
  const quoted = inCurrency(scope, baseline, "hourly");
  const observed = inCurrency(scope, [...nodes, ...rest], "hourly");
  if (seen === "whole") return observed;
  const limit = inCurrency(scope, baseline, "fullScale").plus(inCurrency(scope, rest, "hourly"));
  return Decimal.max(quoted, seen === "stale" ? Decimal.min(observed, limit) : observed);
}

/** Gives the cost with the present nodes and at full scale. Today's difference from the quote is assumed to last, up to full scale. */
function costsOf(
  scope: BudgetScope,
  commitment: Commitment,
  { from, to }: Span,
): Record<"likely" | "fullScale", Decimal> {
  const { baseline, stretches } = commitment.spending;
  const present = presentRate(scope, commitment);
  const beyond = (part: "hourly" | "fullScale"): Decimal => present.minus(inCurrency(scope, baseline, part));
  const costs = stretches(from, to).map(({ rates, hours }) => {
    const fullScale = inCurrency(scope, rates, "fullScale").plus(Decimal.max(0, beyond("fullScale")));
    const likely = inCurrency(scope, rates, "hourly").plus(beyond("hourly"));
    return { likely: likely.clamp(0, fullScale).times(hours), fullScale: fullScale.times(hours) };
  });
  return {
    likely: sum(costs.map(({ likely }) => likely)),
    fullScale: sum(costs.map(({ fullScale }) => fullScale)),
  };
}

/**
 * Gives what one deployment will cost a scope between two times. It counts the present nodes, the expiry, schedule and
 * scale-back, and the jobs and nodes that are allowed but not yet seen. Every forecast and budget check is a sum of
 * these.
 */
export function projectedCost(
  scope: BudgetScope,
  commitment: Commitment,
  span: Span,
  atFullScale = false,
): Decimal {
  const { deploymentId, sandbox, spending, jobs, outlays } = commitment;
  const weightOf = (job: Pick<Outlay, "memberId" | "costCentreId">): number =>
    weightIn(scope, deploymentId, payerOf(job, spending));
  const ownWeight = weightIn(scope, deploymentId, spending);
  if (sandbox !== scope.sandbox || !(ownWeight > 0 || [...jobs, ...outlays].some((job) => weightOf(job) > 0)))
    return ZERO;

  const { now, from } = span;
  const costOf = (job: Hourly, hours: number | null): Decimal =>
    inCurrency(scope, [job], "hourly").times(
      sumBy(spending.stretches(from, within(span, hours).to), (one) => one.hours),
    );
  const added = outlays.map((outlay) => ({ ...outlay, cost: costOf(outlay, outlay.hours) }));
  const addedWhere = (beyondLimits: boolean): Decimal =>
    sum(
      added
        .filter((one) => one.beyondLimits === beyondLimits)
        .map(({ cost, currency, idleHourly: hourly = "0", hours }) =>
          cost.plus(costOf({ currency, hourly }, hours)),
        ),
    );

  const { likely, fullScale } = costsOf(scope, commitment, span);
  const whole = (atFullScale ? fullScale : Decimal.min(fullScale, likely.plus(addedWhere(false)))).plus(
    addedWhere(true),
  );
  // Jobs are charged their part of the whole, and what is left follows the deployment's own split.
  const parts = [...jobs.map((job) => ({ ...job, cost: costOf(job, job.hours) })), ...added];
  const held = sum(parts.map(({ cost }) => cost));
  const fit = held.gt(whole) ? whole.div(held) : 1;
  const metered = sum(parts.map((part) => part.cost.times(fit).times(weightOf(part) - ownWeight))).plus(
    whole.times(ownWeight),
  );

  const orders = [
    ...spending.upfront,
    ...outlays.map(({ currency, upfront }) => ({ currency, amount: upfront })),
  ];
  return from > now ? metered : metered.plus(totalAt(scope.rateOf, orders).times(ownWeight));
}

export function projectedTotal(scope: BudgetScope, commitments: Commitment[], span: Span): Decimal {
  return commitments.reduce((total, one) => total.plus(projectedCost(scope, one, span)), ZERO);
}

/** Adds up what the jobs that have a time limit will cost between two times, whether they run or wait. */
export function limitedJobsCost(
  scope: BudgetScope,
  commitments: Commitment[],
  { now, from, to }: Span,
): Decimal {
  const [first, last] = [hoursBetween(now, from), hoursBetween(now, to)];
  return sum(
    commitments
      .filter(({ sandbox }) => sandbox === scope.sandbox)
      .flatMap(({ deploymentId, spending, jobs, outlays }) =>
        [...jobs, ...outlays].map((job) =>
          inCurrency(scope, [job], "hourly")
            .times(clamp(job.hours ?? 0, first, last) - first)
            .times(weightIn(scope, deploymentId, payerOf(job, spending))),
        ),
      ),
  );
}
