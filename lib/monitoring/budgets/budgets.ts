import * as z from "zod";
import { audit } from "@/lib/identity/audit/audit";
import { Id, NoInput, operation } from "@/lib/identity/core/operation";
import { deleteOwn } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import { typedNumber, TypedText } from "@/lib/platform/input";
import { summaryOf } from "@/lib/provisioning/store/summaries";
import { SpendCurrencyInput, TypedAmount } from "../costs/inputs";
import { budgets } from "../tables";
import { reviewBudgetAlerts } from "./budget-alerts";
import { budgetsOf, type BudgetView } from "./budget-status";

export const listBudgets = operation({
  route: "GET /budgets",
  summary: "List budgets",
  query: "budgets",
  permission: "read",
  input: NoInput,
  async run({ db, actor }): Promise<BudgetView[]> {
    return budgetsOf(db, actor.teamId, new Date());
  },
});

/** A team or deployment has one budget in each currency, so saving another replaces it. */
export const saveBudget = operation({
  route: "PUT /budgets",
  summary: "Set a budget",
  permission: "manageBudgets",
  input: z.object({
    deploymentId: z.string().nullish(),
    currency: TypedText.toUpperCase().pipe(SpendCurrencyInput.shape.currency),
    sandbox: z.boolean().default(false),
    monthly: TypedAmount,
    warnAtPercent: typedNumber(z.int().min(1).max(100)).default(80),
  }),
  atomic: true,
  async run(ctx, { deploymentId, ...request }): Promise<void> {
    const { db, actor } = ctx;
    const sandbox = deploymentId ? (await summaryOf(ctx, deploymentId)).account.sandbox : request.sandbox;
    const budget = { ...request, sandbox, deploymentId: deploymentId || null };

    const [saved] = await db
      .insert(budgets)
      .values({ ...budget, teamId: actor.teamId })
      .onConflictDoUpdate({
        target: [budgets.teamId, budgets.deploymentId, budgets.currency, budgets.sandbox],
        set: budget,
      })
      .returning();
    await audit(db, actor, "budget.save", found(saved).id, budget);

    await reviewBudgetAlerts(ctx, actor.teamId, new Date());
  },
});

export const removeBudget = operation({
  route: "DELETE /budgets/{id}",
  summary: "Remove a budget",
  permission: "manageBudgets",
  input: Id,
  atomic: true,
  async run(ctx, id): Promise<void> {
    const { db, actor } = ctx;

    const removed = await deleteOwn(db, budgets, actor.teamId, id);
    const { deploymentId, currency, monthly } = removed;
    await audit(db, actor, "budget.remove", removed.id, { deploymentId, currency, monthly });

    await reviewBudgetAlerts(ctx, actor.teamId, new Date());
  },
});
