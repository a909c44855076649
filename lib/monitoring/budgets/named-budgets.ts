import { and, eq, getTableColumns, isNull, sql } from "drizzle-orm";
import { isEqual, pick } from "es-toolkit";
import { users } from "@/lib/identity/tables";
import { clampDay, dayOf, type DayRange, daysOfMonth, monthOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { costCentres, deployments } from "@/lib/provisioning/tables";
import { exchangeRatesOf, rateInto } from "../costs/exchange";
import type { BudgetScope } from "../costs/scope";
import { type Budget, budgets } from "../tables";

export interface NamedBudget extends Budget, Pick<BudgetScope, "rateOf"> {
  /** A budget is named after its deployment, cost centre or person. The team's has an empty name. */
  name: string;
  /** These people get the budget's alerts, besides the admins. */
  people: string[];
  /** The budget blocks, its last day has passed, and no other has replaced it. So it counts as used up. */
  ended: boolean;
  /** The budget's last day has passed, and it no longer limits anything. */
  lapsed: boolean;
}

/** Budgets that agree in these columns are for the same spend. */
export const BUDGET_SUBJECT = ["deploymentId", "costCentreId", "userId", "currency", "sandbox"] as const;

function succeeds(later: Budget, budget: Budget, today: string): boolean {
  return (
    isEqual(pick(later, BUDGET_SUBJECT), pick(budget, BUDGET_SUBJECT)) &&
    (later.firstDay ?? today) <= today &&
    (later.lastDay ?? today) > (budget.lastDay ?? today)
  );
}

export async function namedBudgets(db: Db, teamId: string, now: Date): Promise<NamedBudget[]> {
  const [rates, today] = [await exchangeRatesOf(db, teamId), dayOf(now)];
  const rows = await db
    .select({
      ...getTableColumns(budgets),
      name: sql<string>`coalesce(${deployments.name}, ${costCentres.name}, ${users.name}, '')`,
      people: sql<
        string[]
      >`coalesce(${costCentres.memberIds}, to_jsonb(array_remove(array[${deployments.ownerId}, ${users.id}], null)))`,
    })
    .from(budgets)
    .leftJoin(deployments, eq(deployments.id, budgets.deploymentId))
    .leftJoin(costCentres, eq(costCentres.id, budgets.costCentreId))
    .leftJoin(users, eq(users.id, budgets.userId))
    .where(and(eq(budgets.teamId, teamId), isNull(deployments.removedAt)))
    .orderBy(sql`${deployments.name} nulls first`, budgets.createdAt);
  return rows.map((budget) => {
    const over = (budget.lastDay ?? today) < today;
    const ended = over && budget.blocks && !rows.some((later) => succeeds(later, budget, today));
    return {
      ...budget,
      ended,
      lapsed: over && !ended,
      rateOf: (currency) => rateInto(budget, currency, today, rates),
    };
  });
}

/** A budget's period is its own days, or else this month. */
export function periodOf({ firstDay, lastDay }: Budget, now: Date): DayRange {
  return firstDay && lastDay
    ? { from: clampDay(firstDay), to: clampDay(lastDay) }
    : daysOfMonth(monthOf(dayOf(now)));
}
