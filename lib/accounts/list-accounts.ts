import { and, eq, isNull } from "drizzle-orm";
import { CLOUD_PROFILES } from "@/lib/clouds/credentials";
import type { CloudId, SandboxFault } from "@/lib/clouds/types";
import type { Context } from "@/lib/context";
import { accounts } from "@/lib/db/schema";
import type { JsonObject } from "@/lib/json";
import { authorize } from "@/lib/teams/roles";
import { accessTo } from "./access";

export interface AccountView {
  id: string;
  name: string;
  cloud: CloudId;
  sandbox: boolean;
  cloudAccountId: string;
  details: JsonObject;
  defaultRegion: string;
  checkedAt: string;
  fault?: SandboxFault;
}

export async function listAccounts(ctx: Context): Promise<AccountView[]> {
  authorize(ctx.actor, "read");
  const rows = await ctx.db
    .select()
    .from(accounts)
    .where(and(eq(accounts.teamId, ctx.actor.teamId), isNull(accounts.removedAt)))
    .orderBy(accounts.createdAt, accounts.name);
  return Promise.all(
    rows.map(async (account) => ({
      id: account.id,
      name: account.name,
      cloud: account.cloud,
      sandbox: account.sandbox,
      cloudAccountId: account.cloudAccountId,
      details: account.details,
      defaultRegion: CLOUD_PROFILES[account.cloud].defaultRegion(account.details),
      checkedAt: account.checkedAt.toISOString(),
      fault: account.sandbox
        ? await ctx.clouds.sandbox.fault(accessTo(ctx.vault, account).credentials)
        : undefined,
    })),
  );
}
