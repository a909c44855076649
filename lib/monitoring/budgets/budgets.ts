import { compact, omit, pick } from "es-toolkit";
import * as z from "zod";
import { audit } from "@/lib/identity/audit/audit";
import { Id, NoInput, operation } from "@/lib/identity/core/operation";
import { teamMember } from "@/lib/identity/teams/members";
import { deleteOwn } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import { typedNumber, TypedText } from "@/lib/platform/input";
import { openCostCentres } from "@/lib/provisioning/store/allocations";
import { summaryOf } from "@/lib/provisioning/store/summaries";
import { Day, SpendCurrencyInput, TypedAmount } from "../costs/inputs";
import { budgets } from "../tables";
import { reviewBudgets } from "./budget-alerts";
import { budgetsOf, type BudgetView } from "./budget-status";
import { BUDGET_SUBJECT } from "./named-budgets";

export const listBudgets = operation({
  route: "GET /budgets",
  summary: "List budgets",
  permission: "read",
  input: NoInput,
  async run({ db, actor }): Promise<BudgetView[]> {
    return (await budgetsOf(db, actor.teamId, new Date())).map(({ view }) => view);
  },
});

const BudgetRequest = z
  .object({
    deploymentId: z.string().nullish(),
    costCentreId: z.string().nullish(),
    userId: z.string().nullish(),
    currency: TypedText.toUpperCase().pipe(SpendCurrencyInput.shape.currency),
    sandbox: z.boolean().default(false),
    converted: z.boolean().optional().describe("Also counts other currencies, at the team's exchange rates"),
    amount: TypedAmount,
    firstDay: Day.nullish().describe(
      "With `lastDay`, the amount is a total for those days. Without, it is for each month",
    ),
    lastDay: Day.nullish(),
    blocks: z
      .boolean()
      .optional()
      .describe(
        "Refuses what does not fit, whatever the policy says. Once it is used up, it stops new jobs and autoscaling",
      ),
    warnAtPercent: typedNumber(z.int().min(1).max(100)).default(80),
  })
  .refine(({ firstDay, lastDay }) => !firstDay === !lastDay, { path: ["lastDay"], error: "bothDays" })
  .refine(({ firstDay, lastDay }) => !firstDay || !lastDay || firstDay <= lastDay, {
    path: ["lastDay"],
    error: "rangeOrder",
  })
  .refine(
    ({ deploymentId, costCentreId, userId }) => compact([deploymentId, costCentreId, userId]).length <= 1,
    { path: ["deploymentId"], error: "oneSubject" },
  );

/** A budget for the same spend, currency and first day is replaced. */
export const saveBudget = operation({
  route: "PUT /budgets",
  summary: "Set a budget",
  permission: "manageBudgets",
  input: BudgetRequest,
  atomic: true,
  async run(ctx, { deploymentId, costCentreId, userId, ...request }): Promise<void> {
    const { db, actor } = ctx;
    const sandbox = deploymentId ? (await summaryOf(ctx, deploymentId)).account.sandbox : request.sandbox;
    const budget = {
      ...request,
      sandbox,
      deploymentId: deploymentId || null,
      costCentreId: costCentreId
        ? found((await openCostCentres(db, actor.teamId)).find(({ id }) => id === costCentreId)).id
        : null,
      userId: userId ? (await teamMember(db, actor.teamId, userId)).id : null,
    };

    const scope = pick(budgets, ["teamId", ...BUDGET_SUBJECT, "firstDay"]);
    const [saved] = await db
      .insert(budgets)
      .values({ ...budget, teamId: actor.teamId })
      .onConflictDoUpdate({ target: Object.values(scope), set: budget })
      .returning();
    await audit(db, actor, "budget.save", found(saved).id, budget);

    await reviewBudgets(ctx, actor.teamId);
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

    await audit(db, actor, "budget.remove", removed.id, omit(removed, ["id", "teamId", "createdAt"]));

    await reviewBudgets(ctx, actor.teamId);
  },
});
