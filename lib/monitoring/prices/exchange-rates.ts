import { Decimal } from "decimal.js";
import { omit } from "es-toolkit";
import * as z from "zod";
import { audit } from "@/lib/identity/audit/audit";
import type { Context } from "@/lib/identity/core/context";
import { Id, NoInput, operation } from "@/lib/identity/core/operation";
import { deleteOwn } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import { typedNumber } from "@/lib/platform/input";
import { reviewBudgetAlerts } from "../budgets/budget-alerts";
import { type ExchangeRate, exchangeRatesOf } from "../costs/exchange";
import { Day, TypedCurrency } from "../costs/inputs";
import { forgetReports } from "../costs/reports";
import { exchangeRates } from "../tables";

export const listExchangeRates = operation({
  route: "GET /exchange-rates",
  summary: "List exchange rates",
  permission: "read",
  input: NoInput,
  async run({ db, actor }): Promise<ExchangeRate[]> {
    return exchangeRatesOf(db, actor.teamId);
  },
});

/** The stored reports were made at the old rates. */
async function afterChange(ctx: Context): Promise<void> {
  await forgetReports(ctx.db, ctx.actor.teamId);
  await reviewBudgetAlerts(ctx, ctx.actor.teamId, new Date());
}

export const saveExchangeRate = operation({
  route: "PUT /exchange-rates",
  summary: "Set an exchange rate from a day on",
  permission: "manageBudgets",
  atomic: true,
  input: z
    .object({
      currency: TypedCurrency,
      into: TypedCurrency,
      since: Day,
      rate: typedNumber(z.number().min(0.000001).max(1e6)).describe(
        "How much of `into` one of `currency` is",
      ),
    })
    .refine(({ currency, into }) => currency !== into, { path: ["into"], error: "sameCurrency" }),
  async run(ctx, request): Promise<void> {
    const { teamId, into, currency, since } = exchangeRates;
    const rate = new Decimal(request.rate).toDecimalPlaces(6).toFixed();
    const [saved] = await ctx.db
      .insert(exchangeRates)
      .values({ ...request, rate, teamId: ctx.actor.teamId })
      .onConflictDoUpdate({ target: [teamId, into, currency, since], set: { rate } })
      .returning();
    await audit(ctx.db, ctx.actor, "budget.rate", found(saved).id, request);
    await afterChange(ctx);
  },
});

export const removeExchangeRate = operation({
  route: "DELETE /exchange-rates/{id}",
  summary: "Remove an exchange rate",
  permission: "manageBudgets",
  input: Id,
  atomic: true,
  async run(ctx, id): Promise<void> {
    const removed = await deleteOwn(ctx.db, exchangeRates, ctx.actor.teamId, id);
    await audit(ctx.db, ctx.actor, "budget.removeRate", removed.id, omit(removed, ["id", "teamId"]));
    await afterChange(ctx);
  },
});
