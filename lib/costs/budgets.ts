import { and, eq, isNull, sql } from "drizzle-orm";
import { memoize, omit } from "es-toolkit";
import * as z from "zod";
import { reviewBudgetAlerts } from "@/lib/alerts/budget-alerts";
import { audit } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { type Budget, budgets, deployments } from "@/lib/db/schema";
import { summaryOf } from "@/lib/deployments/summaries";
import { found } from "@/lib/errors";
import { parseId, parseInput, typedNumber, TypedText } from "@/lib/input";
import { isSamePurse, type Purse } from "@/lib/money";
import { authorize } from "@/lib/teams/roles";
import { PurseInput, TypedAmount } from "./inputs";
import { type Outlook, outlooksOf, project, teamOutlooks } from "./outlook";

export const BudgetRequest = z.object({
  deploymentId: z.string().nullish(),
  currency: TypedText.toUpperCase().pipe(PurseInput.shape.currency),
  sandbox: z.boolean().default(false),
  monthly: TypedAmount,
  warnAtPercent: typedNumber(z.int().min(1).max(100)).default(80),
});

export interface BudgetView extends Omit<Budget, "teamId" | "createdAt"> {
  deploymentName: string | null;
  outlook: Omit<Outlook, keyof Purse>;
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
        (await outlooksFor(budget.deploymentId)).find((outlook) => isSamePurse(outlook, budget)) ??
        project([], null, "0", now),
    })),
  );
}

export function listBudgets({ db, actor }: Context): Promise<BudgetView[]> {
  authorize(actor, "read");
  return budgetsOf(db, actor.teamId, new Date());
}

/** A team or deployment has one budget in each purse, so saving another replaces it. */
export async function saveBudget(ctx: Context, raw: unknown): Promise<void> {
  const { db, actor } = ctx;
  authorize(actor, "manageBudgets");
  const { deploymentId, ...request } = parseInput(BudgetRequest, raw);
  const sandbox = deploymentId ? (await summaryOf(ctx, deploymentId)).account.sandbox : request.sandbox;
  const budget = { ...request, sandbox, deploymentId: deploymentId || null };
  await db.transaction(async (tx) => {
    const [saved] = await tx
      .insert(budgets)
      .values({ ...budget, teamId: actor.teamId })
      .onConflictDoUpdate({
        target: [budgets.teamId, budgets.deploymentId, budgets.currency, budgets.sandbox],
        set: budget,
      })
      .returning();
    await audit(tx, actor, "budget.save", found(saved).id, budget);
  });
  await reviewBudgetAlerts(ctx, actor.teamId, new Date());
}

export async function removeBudget(ctx: Context, id: unknown): Promise<void> {
  const { db, actor } = ctx;
  authorize(actor, "manageBudgets");
  await db.transaction(async (tx) => {
    const [removed] = await tx
      .delete(budgets)
      .where(and(eq(budgets.id, parseId(id)), eq(budgets.teamId, actor.teamId)))
      .returning();
    const { deploymentId, currency, monthly } = found(removed);
    await audit(tx, actor, "budget.remove", found(removed).id, { deploymentId, currency, monthly });
  });
  await reviewBudgetAlerts(ctx, actor.teamId, new Date());
}
