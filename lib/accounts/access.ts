import { and, eq, isNull } from "drizzle-orm";
import type { Access } from "@/lib/clouds/types";
import type { Db } from "@/lib/db/connection";
import { type Account, accounts } from "@/lib/db/schema";
import { found } from "@/lib/errors";
import { parseId } from "@/lib/input";
import type { JsonObject } from "@/lib/json";
import type { Vault } from "@/lib/vault";

/** Inside a transaction, it also keeps the account from being removed meanwhile. */
export async function teamAccount(db: Db, teamId: string, id: unknown): Promise<Account> {
  const [account] = await db
    .select()
    .from(accounts)
    .where(and(eq(accounts.id, parseId(id)), eq(accounts.teamId, teamId), isNull(accounts.removedAt)))
    .for("share");
  return found(account);
}

export function credentialsOwner(accountId: string): string {
  return `account:${accountId}`;
}

export function sealCredentials(vault: Vault, accountId: string, credentials: JsonObject): string {
  return vault.seal(JSON.stringify(credentials), credentialsOwner(accountId));
}

export function accessTo(vault: Vault, { id, cloud, sandbox, sealedCredentials }: Account): Access {
  return { cloud, sandbox, credentials: JSON.parse(vault.open(sealedCredentials, credentialsOwner(id))) };
}
