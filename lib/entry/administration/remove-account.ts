import { and, eq, isNull } from "drizzle-orm";
import { lockAccount } from "@/lib/identity/accounts/access";
import { audit } from "@/lib/identity/audit/audit";
import { Id, operation } from "@/lib/identity/core/operation";
import { accounts } from "@/lib/identity/tables";
import { resolveAll } from "@/lib/monitoring/alerts/reconcile";
import { AppError } from "@/lib/platform/errors";
import { deployments } from "@/lib/provisioning/tables";

export const removeAccount = operation({
  route: "DELETE /accounts/{accountId}",
  summary: "Remove a cloud account",
  permission: "manageAccounts",
  input: Id,
  atomic: true,
  async run(ctx, accountId): Promise<void> {
    const account = await lockAccount(ctx, accountId);
    if (account.sandbox) throw new AppError("notFound");
    // The row stays because history refers to it. Only the credentials are erased.
    await ctx.db
      .update(accounts)
      .set({ removedAt: new Date(), sealedCredentials: "" })
      .where(eq(accounts.id, account.id));
    const count = await ctx.db.$count(
      deployments,
      and(eq(deployments.accountId, account.id), isNull(deployments.removedAt)),
    );
    if (count > 0) throw new AppError("accountInUse", { params: { count } });
    await resolveAll(ctx, account.id);
    await audit(ctx.db, ctx.actor, "account.remove", account.id, { name: account.name });
  },
});
