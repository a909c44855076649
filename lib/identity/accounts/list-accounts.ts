import { and, eq, isNull } from "drizzle-orm";
import { pick } from "es-toolkit";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import type { SandboxFault } from "@/lib/clouds/types";
import { NoInput, operation } from "../core/operation";
import { type Account, accounts } from "../tables";
import { accessTo, withinAccountLimit } from "./access";

const SHOWN = ["id", "name", "cloud", "sandbox", "cloudAccountId", "details"] as const;

export interface AccountView extends Pick<Account, (typeof SHOWN)[number]> {
  defaultRegion: string;
  currency: string;
  /** It has no key, and uses the server's own role. */
  keyless: boolean;
  checkedAt: string;
  fault?: SandboxFault;
}

export const listAccounts = operation({
  route: "GET /accounts",
  summary: "List cloud accounts",
  permission: "read",
  withinAccounts: true,
  input: NoInput,
  async run(ctx): Promise<AccountView[]> {
    const rows = await ctx.db
      .select()
      .from(accounts)
      .where(
        and(
          eq(accounts.teamId, ctx.actor.teamId),
          isNull(accounts.removedAt),
          withinAccountLimit(ctx.actor, accounts.id),
        ),
      )
      .orderBy(accounts.createdAt, accounts.name);
    return Promise.all(
      rows.map(async (account) => ({
        ...pick(account, SHOWN),
        defaultRegion: CLOUD_PROFILES[account.cloud].defaultRegion(account.details),
        currency: CLOUD_PROFILES[account.cloud].currency(account.details),
        keyless: CLOUD_PROFILES[account.cloud].keylessRole?.(account.details) !== undefined,
        checkedAt: account.checkedAt.toISOString(),
        fault: account.sandbox
          ? await ctx.clouds.sandbox.fault(accessTo(ctx.vault, account).credentials)
          : undefined,
      })),
    );
  },
});
