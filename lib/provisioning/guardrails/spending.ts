import { max } from "date-fns";
import { Decimal } from "decimal.js";
import { sql } from "drizzle-orm";
import { pick } from "es-toolkit";
import type { Price } from "@/lib/blueprints/price";
import { teamAccount } from "@/lib/identity/accounts/access";
import type { Context } from "@/lib/identity/core/context";
import { canOverrideRules } from "@/lib/identity/core/roles";
import type { BudgetCheck, Rate } from "@/lib/identity/core/spending";
import type { Db } from "@/lib/platform/db/connection";
import { AppError } from "@/lib/platform/errors";
import type { Issue } from "@/lib/platform/issues";
import { total } from "@/lib/platform/money";
import { daysFromNow } from "../core/expiry-times";
import { bindingOn } from "../core/policy";
import { sharesOf } from "../store/allocations";
import type { Deployment } from "../tables";
import { policyOf } from "./team-policy";

/** A subscription is paid when it is ordered, so what `before` already holds of one costs nothing more. */
export function ratesOf(price: Price | null, before: Price | null | undefined, fullScale = false): Rate[] {
  return (price?.totals ?? []).map(({ currency, upfront }) => {
    const metered = (price?.lines ?? [])
      .filter(({ term }) => !term)
      .map((line) => (fullScale && line.atMost) || line.amounts);
    const paid = before?.totals.find((one) => one.currency === currency)?.upfront ?? 0;
    return {
      currency,
      hourly: total(metered.map((amounts) => (amounts?.currency === currency ? amounts.hourly : 0))),
      upfront: Decimal.max(0, new Decimal(upfront).minus(paid)).toFixed(),
    };
  });
}

export function endOf({
  expiresAt,
  lifetimeDays,
  protected: isProtected,
}: Pick<Deployment, "expiresAt" | "lifetimeDays"> & { protected?: boolean }): Date | null {
  return isProtected || !expiresAt ? null : max([expiresAt, daysFromNow(lifetimeDays ?? 0)]);
}

/** Makes those who commit money in a team take turns, until the transaction ends. Take it after the deployment's lock. */
export async function lockBudgets(tx: Db, teamId: string): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext(${teamId}))`);
}

export function budgetIssue({ name, currency, amount, needed, left, to }: BudgetCheck): Issue {
  const room = Decimal.max(0, new Decimal(left).plus(needed)).toFixed(2);
  return {
    path: "",
    code: "overBudget",
    params: { value: name, currency, amount: Number(amount), needed: Number(needed), left: Number(room), to },
  };
}

/** A longer life, or another owner, takes from a budget as a plan does. */
export async function requireBudgetFor(ctx: Context, before: Deployment, after: Deployment): Promise<void> {
  const { db, actor } = ctx;
  if (!after.price || canOverrideRules(actor) || after.exemption?.guardrails.includes("budget")) return;
  await lockBudgets(db, after.teamId);
  const { sandbox } = await teamAccount(db, after.teamId, after.accountId);
  const [shares, rates] = [await sharesOf(db, after.teamId, after.id), ratesOf(after.price, after.price)];
  const check = (one: Deployment): Promise<BudgetCheck[]> =>
    ctx.checkBudgets(db, {
      ...pick(one, ["teamId", "ownerId"]),
      deploymentId: one.id,
      sandbox,
      shares,
      rates,
      fullScale: rates,
      endsAt: endOf(one),
    });

  const { effect } = bindingOn(await policyOf(db, after.teamId), actor.role).budget;
  const known = await check(before);
  const issues = (await check(after))
    .filter(({ blocks }) => blocks || effect === "block" || effect === "approve")
    .filter(
      ({ id, left }) =>
        Number(left) < Math.min(0, Number(known.find((one) => one.id === id)?.left ?? 0) - 0.01),
    )
    .map(budgetIssue);
  if (issues.length > 0) throw new AppError("guardrail", { issues });
}
