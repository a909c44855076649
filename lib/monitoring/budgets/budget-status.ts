import { Decimal } from "decimal.js";
import { and, eq, isNull, sql } from "drizzle-orm";
import { memoize, omit } from "es-toolkit";
import type { Db } from "@/lib/platform/db/connection";
import { isSameCurrency, type SpendCurrency } from "@/lib/platform/money";
import { deployments } from "@/lib/provisioning/tables";
import { type Outlook, outlooksOf, project, teamOutlooks } from "../costs/outlook";
import { type Budget, budgets } from "../tables";

export interface BudgetView extends Omit<Budget, "teamId" | "createdAt"> {
  deploymentName: string | null;
  outlook: Omit<Outlook, keyof SpendCurrency>;
}

export async function budgetsOf(db: Db, teamId: string, now: Date): Promise<BudgetView[]> {
  const rows = await db
    .select({ budget: budgets, deploymentName: deployments.name })
    .from(budgets)
    .leftJoin(deployments, eq(deployments.id, budgets.deploymentId))
    .where(and(eq(budgets.teamId, teamId), isNull(deployments.removedAt)))
    .orderBy(sql`${deployments.name} nulls first`, budgets.createdAt);
  const outlooksFor = memoize((deploymentId: string | null) =>
    deploymentId ? outlooksOf(db, teamId, now, deploymentId) : teamOutlooks(db, teamId, now),
  );
  return Promise.all(
    rows.map(async ({ budget, deploymentName }) => ({
      ...omit(budget, ["teamId", "createdAt"]),
      deploymentName,
      outlook:
        (await outlooksFor(budget.deploymentId)).find((outlook) => isSameCurrency(outlook, budget)) ??
        project([], null, "0", now),
    })),
  );
}

export async function spentBudgets(db: Db, teamId: string): Promise<BudgetView[]> {
  const all = await budgetsOf(db, teamId, new Date());
  return all.filter(({ monthly, outlook }) => new Decimal(outlook.billed).gte(monthly));
}
