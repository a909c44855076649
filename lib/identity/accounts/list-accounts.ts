import { and, eq, isNull } from "drizzle-orm";
import { pick } from "es-toolkit";
import { CLOUD_PROFILES, type CloudId } from "@/lib/clouds/registry";
import type { SandboxFault } from "@/lib/clouds/types";
import type { JsonObject } from "@/lib/platform/json";
import { NoInput, operation } from "../core/operation";
import { accounts } from "../tables";
import { accessTo } from "./access";

export interface AccountView {
  id: string;
  name: string;
  cloud: CloudId;
  sandbox: boolean;
  cloudAccountId: string;
  details: JsonObject;
  defaultRegion: string;
  currency: string;
  checkedAt: string;
  fault?: SandboxFault;
}

export const listAccounts = operation({
  route: "GET /accounts",
  summary: "List cloud accounts",
  permission: "read",
  input: NoInput,
  async run(ctx): Promise<AccountView[]> {
    const rows = await ctx.db
      .select()
      .from(accounts)
      .where(and(eq(accounts.teamId, ctx.actor.teamId), isNull(accounts.removedAt)))
      .orderBy(accounts.createdAt, accounts.name);
    return Promise.all(
      rows.map(async (account) => ({
        ...pick(account, ["id", "name", "cloud", "sandbox", "cloudAccountId", "details"]),
        defaultRegion: CLOUD_PROFILES[account.cloud].defaultRegion(account.details),
        currency: CLOUD_PROFILES[account.cloud].currency(account.details),
        checkedAt: account.checkedAt.toISOString(),
        fault: account.sandbox
          ? await ctx.clouds.sandbox.fault(accessTo(ctx.vault, account).credentials)
          : undefined,
      })),
    );
  },
});
