import { Decimal } from "decimal.js";
import { and, inArray, isNotNull, sql } from "drizzle-orm";
import { compact, uniq } from "es-toolkit";
import { hasUnknownLines } from "@/lib/blueprints/price";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import type { Services } from "@/lib/identity/core/context";
import { isAtLeast } from "@/lib/identity/core/roles";
import type { BudgetCheck } from "@/lib/identity/core/spending";
import type { Db } from "@/lib/platform/db/connection";
import type { Issue } from "@/lib/platform/issues";
import type { Policy } from "../core/policy";
import { spendingOf } from "../core/setup";
import type { Finding } from "../core/verdict";
import { costCentres } from "../tables";
import type { Change } from "./change";
import { grownPrices } from "./guardrails";

/** Makes those who commit money in a team take turns, until the transaction ends. Take it after the deployment's lock. */
export async function lockBudgets(tx: Db, teamId: string): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext(${teamId}))`);
}

export function budgetsFor({ db, checkBudgets }: Services, change: Change): Promise<BudgetCheck[]> {
  const { account, deployment, shares, before, after, outlay, hours, running = before?.price } = change;
  const now = new Date();
  const priced = uniq(compact([...after.price.totals, outlay]).map(({ currency }) => currency));
  return checkBudgets(db, {
    teamId: account.teamId,
    sandbox: account.sandbox,
    currencies: priced.length > 0 ? priced : [CLOUD_PROFILES[account.cloud].currency(account.details)],
    deploymentId: deployment.id,
    before: before && spendingOf(before, running, shares, now),
    after: spendingOf(after, running, shares, now),
    outlay,
    hours,
  });
}

function shortfallOf(budget: BudgetCheck): Issue | undefined {
  const { name, currency, amount, needed, left, to, ended, exhausted } = budget;
  const params = { value: name, named: String(name !== ""), currency, amount: Number(amount), to };
  if (ended || exhausted) return { path: "", code: ended ? "budgetEnded" : "budgetExhausted", params };
  if (Number(left) >= 0) return undefined;
  const room = Decimal.max(0, new Decimal(left).plus(needed)).toFixed(2);
  return { path: "", code: "overBudget", params: { ...params, needed: Number(needed), left: Number(room) } };
}

/** A budget that is short only warns of a change that takes no more of it, so scaling down is never refused. */
export function budgetFindings(policy: Policy, change: Change, budgets: BudgetCheck[]): Finding[] {
  const { account, deployment, after, outlay, unpriced } = change;
  if (account.sample === "building" || deployment.exemption?.guardrails.includes("budget")) return [];
  const grows = grownPrices(change).length > 0;
  return budgets.flatMap((budget): Finding[] => {
    const effect = budget.blocks ? "block" : policy.budget.effect;
    if (effect === "off") return [];
    const shortfall = shortfallOf(budget);
    const startsWork = outlay !== undefined && (budget.exhausted || budget.ended);
    const takesMore = grows || budget.adds || startsWork;
    if (shortfall) return [{ ...shortfall, guardrail: "budget", effect: takesMore ? effect : "warn" }];
    if (!budget.blocks || !(unpriced || hasUnknownLines(after.price))) return [];
    // Some blueprints never have a whole price, so a block would rule them out for good.
    const ifUnpriced = grows || unpriced ? "approve" : "warn";
    return [{ path: "", code: "priceUnknown", guardrail: "budget", effect: ifUnpriced }];
  });
}

/** A member cannot add to the spend of a closed cost centre, whether or not it has a budget. */
export async function closedCentreFindings({ db }: Services, change: Change): Promise<Finding[]> {
  const { role, shares, outlay } = change;
  const addsSpend = outlay ? !outlay.costCentreId : grownPrices(change).length > 0;
  if (!addsSpend || shares.length === 0 || (role && isAtLeast(role, "operator"))) return [];
  const ids = compact(shares.map(({ costCentreId }) => costCentreId));
  const closed = await db
    .select()
    .from(costCentres)
    .where(and(inArray(costCentres.id, ids), isNotNull(costCentres.closedAt)));
  return closed.map(({ name: value }) => ({
    path: "",
    code: "chargedToClosed",
    params: { value },
    guardrail: "budget",
    effect: "block",
  }));
}
