import { and, eq, inArray, isNull, type SQL } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { uniq } from "es-toolkit";
import { isRoleAllowed } from "@/lib/clouds/allowed-roles";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import type { Access } from "@/lib/clouds/types";
import type { Db } from "@/lib/platform/db/connection";
import { rowWhere } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import type { JsonObject } from "@/lib/platform/json";
import type { Settings } from "@/lib/platform/settings";
import type { Vault } from "@/lib/platform/vault";
import { type InTeam, inTransaction, type Services } from "../core/context";
import type { Actor } from "../core/roles";
import { type Account, accounts } from "../tables";

function ofTeam(teamId: string, id: string | undefined): SQL | undefined {
  return and(eq(accounts.id, parseId(id)), eq(accounts.teamId, teamId), isNull(accounts.removedAt));
}

export async function teamAccount(db: Db, teamId: string, id: string | undefined): Promise<Account> {
  return found(await rowWhere(db, accounts, ofTeam(teamId, id)));
}

/** Refuses a list of ids unless each is one of the team's accounts. */
export async function teamAccountIds(db: Db, teamId: string, ids: string[]): Promise<string[]> {
  const known = [];
  for (const id of uniq(ids)) known.push((await teamAccount(db, teamId, id)).id);
  return known;
}

/** Keeps a query to the accounts that the actor's token is limited to, if it is. */
export function withinAccountLimit({ token }: Actor, accountId: PgColumn): SQL | undefined {
  return token?.accountIds && inArray(accountId, token.accountIds);
}

/** Gives one of the team's accounts, unless the actor's token is limited to others. */
export async function permittedAccount({ db, actor }: InTeam, id: string | undefined): Promise<Account> {
  return found(
    await rowWhere(db, accounts, ofTeam(actor.teamId, id), withinAccountLimit(actor, accounts.id)),
  );
}

/** Keeps the account from being removed, until the transaction ends. */
export async function lockAccount({ db, actor }: InTeam, id: string): Promise<Account> {
  return found((await db.select().from(accounts).where(ofTeam(actor.teamId, id)).for("share"))[0]);
}

export function credentialsOwner(accountId: string): string {
  return `account:${accountId}`;
}

export function sealCredentials(vault: Vault, accountId: string, credentials: JsonObject): string {
  return vault.seal(JSON.stringify(credentials), credentialsOwner(accountId));
}

export function accessTo(vault: Vault, { id, teamId, cloud, sandbox, sealedCredentials }: Account): Access {
  return {
    teamId,
    cloud,
    sandbox,
    credentials: JSON.parse(vault.open(sealedCredentials, credentialsOwner(id))),
  };
}

/** Gives the role of an account without a key, if the server no longer allows its team that role. */
export function withdrawnRole(
  { keyless }: Settings,
  { teamId, cloud, details }: Pick<Account, "teamId" | "cloud" | "details">,
): string | undefined {
  const role = CLOUD_PROFILES[cloud].keylessRole?.(details);
  return role && !isRoleAllowed(keyless, teamId, role) ? role : undefined;
}

/** Does the work in one transaction, which the account's removal waits for. If the account is gone, the work is skipped. */
export function whileAccountExists(
  services: Services,
  { id, teamId }: Pick<Account, "id" | "teamId">,
  work: (services: Services) => Promise<unknown>,
): Promise<void> {
  return inTransaction(services, async (services) => {
    const [account] = await services.db.select().from(accounts).where(ofTeam(teamId, id)).for("share");
    if (account) await work(services);
  });
}
