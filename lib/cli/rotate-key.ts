import { randomBytes } from "node:crypto";
import { rename } from "node:fs/promises";
import { ne, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { snakeCase } from "es-toolkit";
import { credentialsOwner } from "@/lib/accounts/access";
import type { Db } from "@/lib/db/connection";
import { setFact } from "@/lib/db/facts";
import { migrate } from "@/lib/db/migrate";
import { APPLICATION_NAME } from "@/lib/db/postgres";
import { accounts, channels, deployments, revisions, runs } from "@/lib/db/schema";
import { secretsOwner } from "@/lib/deployments/revisions";
import { passphraseOwner } from "@/lib/deployments/store";
import { StartError } from "@/lib/errors";
import { targetOwner } from "@/lib/notifications/deliver";
import { bindingOwner } from "@/lib/runs/store";
import { readSettings } from "@/lib/settings";
import { createVault, type Vault } from "@/lib/vault";
import { KEY_CHECK, keyFileOf, openVault, requireKey, SANDBOX_KEY, sandboxKeyOf, writeKey } from "./key";
import { withStorage } from "./storage";

/** Every column that the vault has sealed, with the owner that a row's value is bound to. */
export const SEALED: [table: PgTable & { id: PgColumn }, column: PgColumn, owner: (id: string) => string][] =
  [
    [accounts, accounts.sealedCredentials, credentialsOwner],
    [deployments, deployments.sealedPassphrase, passphraseOwner],
    [revisions, revisions.sealedSecrets, secretsOwner],
    [runs, runs.sealedBinding, bindingOwner],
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
  requireKey(settings);
  const [file, key] = [keyFileOf(settings), settings.SLIPWAY_NEW_SECRET_KEY ?? randomBytes(32)];
  await withStorage(settings, async ({ db }) => {
    const listening = sql`application_name = ${APPLICATION_NAME} and datname = current_database() and query like 'listen %'`;
    if (await db.$count(sql`pg_stat_activity`, listening))
      throw new StartError("Stop every server and worker first: they would go on writing with the old key.");
    const old = await openVault(db, settings);
    await migrate(db);
    // The new key is on disk before any data needs it.
    if (!inSettings) writeKey(`${file}.new`, key);
    await db.transaction((tx) => reseal(tx, old, createVault(key)));
  });
  if (!inSettings) await rename(`${file}.new`, file);
  console.log(
    inSettings
      ? "Done. Set SLIPWAY_SECRET_KEY to the new key everywhere."
      : `Done. The new key is in ${file}.`,
    "Earlier backups still need the old one.",
  );
}
