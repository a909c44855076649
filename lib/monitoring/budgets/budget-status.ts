import { Decimal } from "decimal.js";
import { omit } from "es-toolkit";
import { dayOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import type { SpendCurrency } from "@/lib/platform/money";
import { commitmentsOf } from "../costs/commitments";
import { currenciesSince, type Outlook, outlookOf } from "../costs/outlook";
import { spentIn, spentSince } from "../costs/spent";
import type { Budget } from "../tables";
import { type NamedBudget, namedBudgets, periodOf } from "./named-budgets";
import { type StillBilling, stillBillingUnder } from "./still-billing";

export interface BudgetView
  extends Omit<Budget, "teamId" | "createdAt">, Pick<NamedBudget, "name" | "ended"> {
  outlook: Omit<Outlook, keyof SpendCurrency>;
  /** A converted budget has no rate for these currencies that the team spends in, so they do not count. */
  withoutRate: string[];
  /** The budget blocks, and is used up or has ended. So it refuses new jobs and nodes, and holds autoscaling down. */
  enforced: boolean;
  /** These deployments go on costing money while the budget is enforced. */
  stillBilling: StillBilling[];
  /** This much is still billed each hour outside the running deployments. */
  stillBillingElsewhere: string | null;
}

function isEnforced({ blocks, ended, lapsed, amount }: NamedBudget, spent: string): boolean {
  return ended || (blocks && !lapsed && new Decimal(spent).gte(amount));
}

export async function budgetsOf(
  db: Db,
  teamId: string,
  now: Date,
): Promise<{ budget: NamedBudget; view: BudgetView }[]> {
  const all = await namedBudgets(db, teamId, now);
  const commitments = all.length > 0 ? await commitmentsOf(db, teamId, now) : [];
  const statuses = [];
  for (const budget of all) {
    const period = periodOf(budget, now);
    const outlook = await outlookOf(db, budget, period, commitments, now);
    const enforced = isEnforced(budget, outlook.spent);
    const elsewhere = enforced ? (await spentSince(db, budget, dayOf(now), now)).otherHourly : undefined;
    const currencies = budget.converted ? await currenciesSince(db, teamId, period.from) : [];
    const view = {
      ...omit(budget, ["teamId", "createdAt", "rateOf", "people", "lapsed"]),
      outlook,
      withoutRate: currencies
        .filter(({ currency, sandbox }) => sandbox === budget.sandbox && !budget.rateOf(currency))
        .map(({ currency }) => currency),
      enforced,
      stillBilling: enforced ? await stillBillingUnder(db, budget, commitments, now) : [],
      stillBillingElsewhere: elsewhere?.gt(0) ? elsewhere.toFixed(4) : null,
    };
    statuses.push({ budget, view });
  }
  return statuses;
}

export async function enforcedBudgets(db: Db, teamId: string, now: Date): Promise<NamedBudget[]> {
  const enforced = [];
  for (const budget of await namedBudgets(db, teamId, now)) {
    if (!budget.blocks || budget.lapsed) continue;
    const period = periodOf(budget, now);
    const spent = spentIn(await spentSince(db, budget, period.from, now), period, "likely");
    if (isEnforced(budget, spent)) enforced.push(budget);
  }
  return enforced;
}
