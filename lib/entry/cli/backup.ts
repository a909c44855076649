import { createWriteStream, existsSync } from "node:fs";
import { readdir, readFile, rename, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { sql } from "drizzle-orm";
import type { StateStore } from "@/lib/engine/internals/state-store";
import type { Db } from "@/lib/platform/db/connection";
import { schemaVersionOf } from "@/lib/platform/db/migrate";
import { messageOf, StartError } from "@/lib/platform/errors";
import { readSettings, type Settings } from "@/lib/platform/settings";
import { deployments } from "@/lib/provisioning/tables";
import { BACKUP_FORMAT, type BackupEntry } from "./backup-format";
import { openVault, requireKey } from "./key";
import { withStorage } from "./storage";

/** Each table after those that it refers to. */
async function tablesInOrder(tx: Db): Promise<string[]> {
  const { rows } = await tx.execute(sql`
    with recursive depths as (
      select oid, 0 as depth from pg_class where relkind = 'r' and relnamespace = 'public'::regnamespace
      union select conrelid, depth + 1 from depths join pg_constraint on confrelid = depths.oid and conrelid <> confrelid
    )
    select relname from depths join pg_class using (oid) group by relname order by max(depth), relname`);
  return rows.map(({ relname }) => String(relname));
}

async function* batchesOf(tx: Db, table: string): AsyncGenerator<string[]> {
  await tx.execute(
    sql`declare backup cursor for select row_to_json(entry)::text as json from ${sql.identifier(table)} entry`,
  );
  for (;;) {
    const { rows } = await tx.execute(sql`fetch 500 from backup`);
    if (rows.length === 0) break;
    yield rows.map(({ json }) => String(json));
  }
  await tx.execute(sql`close backup`);
}

async function* entries(tx: Db, state: StateStore, settings: Settings): AsyncGenerator<BackupEntry> {
  for (const table of await tablesInOrder(tx)) {
    for await (const rows of batchesOf(tx, table)) {
      if (table !== "sandbox_tenants") yield { table, rows: `[${rows.join()}]` };
      else yield* rows.map((row) => JSON.parse(row)).map(({ id, content }) => ({ tenant: id, content }));
    }
  }
  for (const { id, name, applied } of await tx
    .select({ id: deployments.id, name: deployments.name, applied: deployments.appliedRevision })
    .from(deployments)) {
    const checkpoint = await state.read(id);
    if (checkpoint) yield { stack: id, checkpoint };
    else if (applied) console.error(`The state of ${name} is missing, so the backup has only its snapshots.`);
  }
  const sandbox = join(settings.SLIPWAY_DATA_DIR, "sandbox");
  for (const file of !settings.DATABASE_URL && existsSync(sandbox) ? await readdir(sandbox) : []) {
    if (file.endsWith(".json"))
      yield { tenant: basename(file, ".json"), content: await readFile(join(sandbox, file), "utf8") };
  }
}

/** It migrates nothing, so a new release can back up before it upgrades. */
export async function backup(file: string, { withKey = false }): Promise<void> {
  const settings = readSettings(process.env);
  if (existsSync(file)) throw new StartError(`${file} exists. Choose another name.`);
  const key = requireKey(settings);
  const partial = `${file}.partial`;
  await withStorage(settings, ({ db, state }) =>
    db.transaction(
      async (tx) => {
        const schema = await schemaVersionOf(tx);
        if (schema === 0)
          throw new StartError("This database is empty. Check SLIPWAY_DATA_DIR and DATABASE_URL.");
        await openVault(tx, settings);
        async function* lines(): AsyncGenerator<string> {
          yield `${JSON.stringify({ slipwayBackup: BACKUP_FORMAT, schema, key: withKey ? key.toString("hex") : undefined })}\n`;
          for await (const entry of entries(tx, state, settings)) yield `${JSON.stringify(entry)}\n`;
        }
        await pipeline(lines, createGzip(), createWriteStream(partial, { mode: 0o600, flush: true })).catch(
          async (error) => {
            await rm(partial, { force: true });
            throw new StartError(`The backup was not written (${messageOf(error)}).`);
          },
        );
      },
      { isolationLevel: "repeatable read" },
    ),
  );
  await rename(partial, file);
  console.log(
    `Wrote ${file}.`,
    withKey
      ? "It holds the key, and so opens every cloud account."
      : "It cannot be restored without the key, which it does not hold.",
  );
}
