import { Decimal } from "decimal.js";
import { compact } from "es-toolkit";
import type { Services } from "@/lib/identity/core/context";
import type { AlertKind } from "@/lib/identity/core/notification-kinds";
import { dayOf, monthOf } from "@/lib/platform/calendar";
import { type Condition, reconcile } from "../alerts/reconcile";
import { budgetsOf, type BudgetView } from "./budget-status";

const SUDDEN_RISE = 1.5;
/** A rise of less than this share of the monthly budget in a day is not worth an alert. */
const NOTABLE_SHARE = 0.02;

function conditionsOf(view: BudgetView, people: string[], month: string): Condition[] {
  const { id, deploymentId, name, firstDay, sandbox, currency, amount: budgeted, warnAtPercent } = view;
  const limit = new Decimal(budgeted);
  const { spent, forecast, latestDay, usualDay } = view.outlook;
  const condition = (kind: AlertKind, amount: string, against = budgeted): Condition => ({
    ...{ kind, deploymentId, sandbox, people, about: `${id} ${firstDay ?? month}` },
    params: {
      amount: new Decimal(amount).toFixed(2),
      against: new Decimal(against).toFixed(2),
      currency,
      scope: name ? "deployment" : "team",
      budget: name,
      enforced: String(view.enforced),
    },
  });
  if (view.ended) return [condition("budgetEnded", spent)];
  const usedUp = limit.lte(spent);
  const rose =
    usualDay &&
    new Decimal(usualDay).times(SUDDEN_RISE).lte(latestDay) &&
    limit.times(NOTABLE_SHARE).plus(usualDay).lte(latestDay);
  return compact([
    usedUp && condition("budgetSpent", spent),
    !usedUp && limit.times(warnAtPercent / 100).lte(spent) && condition("budgetNear", spent),
    !usedUp && limit.lt(forecast) && condition("budgetForecast", forecast),
    rose && condition("suddenRise", latestDay, usualDay),
  ]);
}

export async function reviewBudgetAlerts(services: Services, teamId: string, at: Date): Promise<void> {
  const conditions = (await budgetsOf(services.db, teamId, at))
    .filter(({ budget }) => !budget.lapsed)
    .flatMap(({ budget, view }) => conditionsOf(view, budget.people, monthOf(dayOf(at))));
  await reconcile(services, teamId, teamId, conditions, at);
}

/** Call this after a budget or its spend has changed. It updates the alerts now, and has the worker enforce the limits. */
export async function reviewBudgets(services: Services, teamId: string): Promise<void> {
  await reviewBudgetAlerts(services, teamId, new Date());
  await services.jobs.enqueue(services.db, "budgets", { teamId });
}
