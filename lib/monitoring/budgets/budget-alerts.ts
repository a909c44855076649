import { subMinutes } from "date-fns";
import { Decimal } from "decimal.js";
import { and, eq, gt, isNull, ne, or } from "drizzle-orm";
import { compact } from "es-toolkit";
import type { Services } from "@/lib/identity/core/context";
import type { AlertKind } from "@/lib/identity/core/notification-kinds";
import { dayOf, monthOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { rowsWhere } from "@/lib/platform/db/rows";
import { isCommitted } from "@/lib/provisioning/store/costings";
import { deployments, runs } from "@/lib/provisioning/tables";
import { type Condition, reconcile } from "../alerts/reconcile";
import { type Alert, alerts, fleets } from "../tables";
import { budgetsOf, type BudgetView } from "./budget-status";

const SUDDEN_RISE = 1.5;
/** A rise of less than this share of the monthly budget in a day is not worth an alert. */
const NOTABLE_SHARE = 0.02;
const SETTLING_MINUTES = 15;

function conditionsOf(view: BudgetView, people: string[], month: string, held: Alert[]): Condition[] {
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
  const heldForecast = held.find(({ key, params }) => key.includes(id) && limit.eq(String(params.against)))
    ?.params.amount;
  const expected = limit.lt(forecast) ? forecast : heldForecast;
  const rose =
    usualDay &&
    new Decimal(usualDay).times(SUDDEN_RISE).lte(latestDay) &&
    limit.times(NOTABLE_SHARE).plus(usualDay).lte(latestDay);
  return compact([
    usedUp && condition("budgetSpent", spent),
    !usedUp && limit.times(warnAtPercent / 100).lte(spent) && condition("budgetNear", spent),
    !usedUp && expected !== undefined && condition("budgetForecast", String(expected)),
    rose && condition("suddenRise", latestDay, usualDay),
  ]);
}

/** A forecast swings between a confirmation and the collection after it, so its alerts do not resolve meanwhile. */
async function heldForecasts(db: Db, teamId: string, at: Date): Promise<Alert[]> {
  const unseen = and(
    ne(fleets.revision, deployments.liveRevision),
    gt(runs.finishedAt, subMinutes(at, SETTLING_MINUTES)),
  );
  const [changing] = await db
    .select({ id: runs.id })
    .from(runs)
    .innerJoin(fleets, eq(fleets.deploymentId, runs.deploymentId))
    .innerJoin(deployments, eq(deployments.id, runs.deploymentId))
    .where(and(eq(fleets.teamId, teamId), or(isCommitted(), unseen)))
    .limit(1);
  return changing
    ? rowsWhere(
        db,
        alerts,
        eq(alerts.scope, teamId),
        eq(alerts.kind, "budgetForecast"),
        isNull(alerts.resolvedAt),
      )
    : [];
}

export async function reviewBudgetAlerts(services: Services, teamId: string, at: Date): Promise<void> {
  const held = await heldForecasts(services.db, teamId, at);
  const conditions = (await budgetsOf(services.db, teamId, at))
    .filter(({ budget }) => !budget.lapsed)
    .flatMap(({ budget, view }) => conditionsOf(view, budget.people, monthOf(dayOf(at)), held));
  await reconcile(services, teamId, teamId, conditions, at);
}

/** Call this after a budget or its spend has changed. It updates the alerts now, and has the worker enforce the limits. */
export async function reviewBudgets(services: Services, teamId: string): Promise<void> {
  await reviewBudgetAlerts(services, teamId, new Date());
  await services.jobs.enqueue(services.db, "budgets", { teamId });
}
