import { randomBytes } from "node:crypto";
import { rename } from "node:fs/promises";
import { format } from "date-fns";
import { ne, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { snakeCase } from "es-toolkit";
import { credentialsOwner } from "@/lib/identity/accounts/access";
import { targetOwner } from "@/lib/identity/notifications/deliver";
import { accounts, channels } from "@/lib/identity/tables";
import type { Db } from "@/lib/platform/db/connection";
import { setFact } from "@/lib/platform/db/facts";
import { migrate } from "@/lib/platform/db/migrate";
import { APPLICATION_NAME } from "@/lib/platform/db/postgres";
import { syncPath } from "@/lib/platform/disk";
import { StartError } from "@/lib/platform/errors";
import { readSettings } from "@/lib/platform/settings";
import { createVault, type Vault } from "@/lib/platform/vault";
import { speculationOwner } from "@/lib/provisioning/speculation/speculative-plans";
import { passphraseOwner } from "@/lib/provisioning/store/deployments";
import { secretsOwner } from "@/lib/provisioning/store/revisions";
import { bindingOwner } from "@/lib/provisioning/store/runs";
import { deployments, revisions, runs, speculativePlans } from "@/lib/provisioning/tables";
import { callSecretsOwner } from "@/lib/workloads/actions/calls";
import { passwordOwner, privateKeyOwner } from "@/lib/workloads/ssh/login-keys";
import { formOwner } from "@/lib/workloads/store/submissions";
import { cloudCalls, jobSubmissions, loginKeys } from "@/lib/workloads/tables";
import { KEY_CHECK, keyFileOf, openVault, requireKey, SANDBOX_KEY, sandboxKeyOf, writeKey } from "./key";
import { withStorage } from "./storage";

/** This lists every column that the vault seals, with the owner that a row's value is bound to. */
export const SEALED: [table: PgTable & { id: PgColumn }, column: PgColumn, owner: (id: string) => string][] =
  [
    [accounts, accounts.sealedCredentials, credentialsOwner],
    [deployments, deployments.sealedPassphrase, passphraseOwner],
    [revisions, revisions.sealedSecrets, secretsOwner],
    [runs, runs.sealedBinding, bindingOwner],
    [speculativePlans, speculativePlans.sealedRequest, speculationOwner],
    [cloudCalls, cloudCalls.sealedSecrets, callSecretsOwner],
    [jobSubmissions, jobSubmissions.sealedForm, formOwner],
    [loginKeys, loginKeys.sealedPrivateKey, privateKeyOwner],
    [loginKeys, loginKeys.sealedPassword, passwordOwner],
    [channels, channels.sealedTarget, targetOwner],
  ];

async function reseal(tx: Db, from: Vault, to: Vault): Promise<void> {
  for (const [table, column, ownerOf] of SEALED) {
    for (const { id, value } of await tx
      .select({ id: table.id, value: column })
      .from(table)
      .where(ne(column, ""))) {
      const owner = ownerOf(String(id));
      await tx.execute(
        sql`update ${table} set ${sql.identifier(snakeCase(column.name))} = ${to.seal(from.open(String(value), owner), owner)} where id = ${id}`,
      );
    }
  }
  await setFact(tx, SANDBOX_KEY, to.seal(await sandboxKeyOf(tx, from), SANDBOX_KEY));
  await setFact(tx, KEY_CHECK, to.derive("key-check"));
}

export async function rotateKey(): Promise<void> {
  const settings = readSettings(process.env);
  const inSettings = settings.SLIPWAY_SECRET_KEY !== undefined;
  if (inSettings && !settings.SLIPWAY_NEW_SECRET_KEY)
    throw new StartError("Set SLIPWAY_NEW_SECRET_KEY to the key that is to replace SLIPWAY_SECRET_KEY.");
  const oldKey = requireKey(settings);
  const [file, key] = [keyFileOf(settings), settings.SLIPWAY_NEW_SECRET_KEY ?? randomBytes(32)];
  const retired = `${file}.until-${format(new Date(), "yyyyMMdd-HHmmss")}`;
  await withStorage(settings, async ({ db }) => {
    const listening = sql`application_name = ${APPLICATION_NAME} and datname = current_database() and query like 'listen %'`;
    if (await db.$count(sql`pg_stat_activity`, listening))
      throw new StartError("Stop every server and worker first: they would go on writing with the old key.");
    const old = await openVault(db, settings);
    await migrate(db);
    // Write the new key to disk before any data needs it.
    if (!inSettings) {
      writeKey(`${file}.new`, key);
      writeKey(retired, oldKey);
    }
    await db.transaction((tx) => reseal(tx, old, createVault(key)));
  });
  if (inSettings)
    return console.log(
      "Done. Set SLIPWAY_SECRET_KEY to the new key everywhere. Keep the old one: earlier backups still need it.",
    );
  await rename(`${file}.new`, file);
  syncPath(settings.SLIPWAY_DATA_DIR);
  console.log(
    `Done. The new key is in ${file}. Earlier backups still need the old one, which is in ${retired}.`,
  );
}
