import { memoize, omit, once } from "es-toolkit";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import { isSameCurrency, type SpendCurrency } from "@/lib/platform/money";
import { type Outlook, outlooksOf, project, teamOutlooks } from "../costs/outlook";
import type { Budget } from "../tables";
import {
  commitmentsOf,
  committedIn,
  namedBudgets,
  periodsOf,
  type RatedBudget,
  spentIn,
} from "./commitments";
export interface BudgetView extends Omit<Budget, "teamId" | "createdAt"> {
  /** Of its deployment, cost centre or person. Empty for the team's. */
  name: string;
  /** The same as `amount`. */
  monthly: string;
  deploymentName: string | null;
  outlook: Omit<Outlook, keyof SpendCurrency>;
}

export async function budgetsOf(db: Db, teamId: string, now: Date): Promise<BudgetView[]> {
  const outlooksFor = memoize((deploymentId: string | null) =>
    deploymentId ? outlooksOf(db, teamId, now, deploymentId) : teamOutlooks(db, teamId, now),
  );
  const commitments = once(() => commitmentsOf(db, teamId, now));
  const nothing = project([], null, "0", now);

  async function outlookOf(budget: RatedBudget): Promise<BudgetView["outlook"]> {
    if (!budget.costCentreId && !budget.userId && !budget.firstDay) {
      const outlooks = await outlooksFor(budget.deploymentId);
      // While nothing is spent in another currency, there is no total apart from its own.
      return (
        [budget, { ...budget, converted: false }].flatMap((purse) =>
          outlooks.filter((outlook) => isSameCurrency(outlook, purse)),
        )[0] ?? nothing
      );
    }
    const period = found(periodsOf(budget, now)[0]);
    const { billed, spent } = await spentIn(db, budget, period, now);
    return {
      ...nothing,
      billed,
      forecast: committedIn(budget, period, await commitments(), now)
        .plus(spent)
        .toFixed(2),
    };
  }

  return Promise.all(
    (await namedBudgets(db, teamId)).map(async (budget) => ({
      ...omit(budget, ["teamId", "createdAt", "rateOf"]),
      monthly: budget.amount,
      deploymentName: budget.deploymentId && budget.name,
      outlook: await outlookOf(budget),
    })),
  );
}
