import { Decimal } from "decimal.js";
import { and, eq } from "drizzle-orm";
import * as z from "zod";
import type { UnitPrice } from "@/lib/clouds/types";
import { teamAccount } from "@/lib/identity/accounts/access";
import { audit } from "@/lib/identity/audit/audit";
import type { Context } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import { type Account, unitPrices } from "@/lib/identity/tables";
import { upsert } from "@/lib/platform/db/rows";

import { SheetRow } from "./read-sheet";
import { reprice } from "./reprice";

export interface KnownPrice extends UnitPrice {
  id: string;
  source: "bill" | "sheet";
  at: string;
}

export const listPrices = operation({
  route: "GET /accounts/{accountId}/prices",
  summary: "List an account's price sheet, and the prices learnt from its bills",
  permission: "read",
  input: Id,
  async run({ db, actor }, accountId): Promise<KnownPrice[]> {
    const { id } = await teamAccount(db, actor.teamId, accountId);
    const rows = await db
      .select()
      .from(unitPrices)
      .where(eq(unitPrices.accountId, id))
      .orderBy(unitPrices.item, unitPrices.billing, unitPrices.region, unitPrices.source);
    return rows.map(({ accountId: _accountId, at, ...row }) => ({
      ...row,
      id: [row.item, row.billing, row.region, row.source].join(" "),
      at: at.toISOString(),
    }));
  },
});

async function save(ctx: Context, account: Account, rows: SheetRow[], whole: boolean): Promise<void> {
  const prices = rows.map(({ price, ...row }) => ({
    ...row,
    amount: new Decimal(price).toFixed(),
    accountId: account.id,
    source: "sheet" as const,
    at: new Date(),
  }));
  await ctx.db.transaction(async (tx) => {
    if (whole)
      await tx
        .delete(unitPrices)
        .where(and(eq(unitPrices.accountId, account.id), eq(unitPrices.source, "sheet")));
    await upsert(tx, unitPrices, prices);
    await audit(tx, ctx.actor, "account.prices", account.id, whole ? { rows: rows.length } : { ...rows[0] });
  });
  await reprice(ctx, account);
}

export const replacePriceSheet = operation({
  route: "PUT /accounts/{accountId}/prices",
  summary: "Replace an account's price sheet with a CSV file",
  permission: "manageBudgets",
  input: z.object({
    accountId: z.string(),
    csv: z.string().describe("With the columns item, price and currency, and optionally region and billing"),
  }),
  async run(ctx, { accountId, csv }): Promise<{ rows: number }> {
    const account = await teamAccount(ctx.db, ctx.actor.teamId, accountId);
    const rows = await ctx.fileReader.sheet(csv);
    await save(ctx, account, rows, true);
    return { rows: rows.length };
  },
});

export const clearPriceSheet = operation({
  route: "DELETE /accounts/{accountId}/prices",
  summary: "Remove every row of an account's price sheet",
  permission: "manageBudgets",
  input: Id,
  async run(ctx, accountId): Promise<void> {
    await save(ctx, await teamAccount(ctx.db, ctx.actor.teamId, accountId), [], true);
  },
});

export const setPrice = operation({
  route: "POST /accounts/{accountId}/prices",
  summary: "Set one row of an account's price sheet",
  permission: "manageBudgets",
  input: SheetRow.extend({ accountId: z.string() }),
  async run(ctx, { accountId, ...row }): Promise<void> {
    await save(ctx, await teamAccount(ctx.db, ctx.actor.teamId, accountId), [row], false);
  },
});
