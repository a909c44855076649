import { and, eq, isNull } from "drizzle-orm";
import { resolveAll } from "@/lib/alerts/reconcile";
import { audit } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import { accounts, deployments } from "@/lib/db/schema";
import { AppError } from "@/lib/errors";
import { authorize } from "@/lib/teams/roles";
import { teamAccount } from "./access";

export async function removeAccount(ctx: Context, accountId: unknown): Promise<void> {
  authorize(ctx.actor, "manageAccounts");
  await ctx.db.transaction(async (tx) => {
    const account = await teamAccount(tx, ctx.actor.teamId, accountId);
    if (account.sandbox) throw new AppError("notFound");
    // The row stays for the history that points at it; the credentials go.
    await tx
      .update(accounts)
      .set({ removedAt: new Date(), sealedCredentials: "" })
      .where(eq(accounts.id, account.id));
    const count = await tx.$count(
      deployments,
      and(eq(deployments.accountId, account.id), isNull(deployments.removedAt)),
    );
    if (count > 0) throw new AppError("accountInUse", { params: { count } });
    await resolveAll(tx, account.id);
    await audit(tx, ctx.actor, "account.remove", account.id, { name: account.name });
  });
}
