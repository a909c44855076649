import { createWriteStream, existsSync } from "node:fs";
import { mkdtemp, readdir, readFile, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { sql } from "drizzle-orm";
import { type StateStore, stateStore } from "@/lib/engine/internals/state-store";
import type { Db } from "@/lib/platform/db/connection";
import { openEmbedded } from "@/lib/platform/db/embedded";
import { copyLiveDatabase, sizeOfDatabase } from "@/lib/platform/db/live-copy";
import { schemaVersionOf } from "@/lib/platform/db/migrate";
import { freeBytes, syncPath } from "@/lib/platform/disk";
import { messageOf, StartError } from "@/lib/platform/errors";
import { readSettings, type Settings } from "@/lib/platform/settings";
import { deployments } from "@/lib/provisioning/tables";
import { BACKUP_FORMAT, type BackupEntry, UNFINISHED } from "./backup-format";
import { openVault, requireKey } from "./key";
import { backendOf, openStorage, type Storage } from "./storage";

/** Each table comes after those that it refers to, so that a restore can insert them in order. */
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

async function dump({ db, state }: Storage, settings: Settings, file: string, key?: Buffer): Promise<void> {
  await db.transaction(
    async (tx) => {
      const schema = await schemaVersionOf(tx);
      if (schema === 0)
        throw new StartError("This database is empty. Check SLIPWAY_DATA_DIR and DATABASE_URL.");
      await openVault(tx, settings);
      async function* lines(): AsyncGenerator<string> {
        yield `${JSON.stringify({ slipwayBackup: BACKUP_FORMAT, schema, key: key?.toString("hex") })}\n`;
        for await (const entry of entries(tx, state, settings)) yield `${JSON.stringify(entry)}\n`;
      }
      await pipeline(lines, createGzip(), createWriteStream(file, { mode: 0o600, flush: true }));
    },
    { isolationLevel: "repeatable read" },
  );
}

/** The embedded database is read from a copy, so that a server can go on using it, or start meanwhile. */
async function openSource(settings: Settings, scratch: string): Promise<Storage> {
  if (settings.DATABASE_URL) return openStorage(settings);
  const database = join(settings.SLIPWAY_DATA_DIR, "database");
  if (!existsSync(database))
    throw new StartError("There is no database yet. Check SLIPWAY_DATA_DIR and DATABASE_URL.");
  // Check the free space first, because a copy that fills the disk would stop the server.
  const needed = (await sizeOfDatabase(database)) + settings.SLIPWAY_MIN_FREE_MB * 1e6;
  if ((await freeBytes(scratch)) < needed)
    throw new StartError(
      `There is not enough room in ${dirname(scratch)}: a backup needs ${Math.ceil(needed / 1e6)} MB.`,
    );
  const copy = join(scratch, "database");
  await copyLiveDatabase(database, copy);
  return { ...(await openEmbedded(copy)), state: stateStore(backendOf(settings)) };
}

/** A backup migrates nothing, so a new release can back up before it upgrades. */
export async function backup(file: string, { withKey = false }): Promise<void> {
  const settings = readSettings(process.env);
  if (existsSync(file)) throw new StartError(`${file} exists. Choose another name.`);
  if (!existsSync(dirname(file))) throw new StartError(`There is no folder ${dirname(file)}.`);
  const key = requireKey(settings);
  let scratch: string | undefined;
  try {
    scratch = await mkdtemp(`${file}${UNFINISHED}`);
    const source = await openSource(settings, scratch);
    const partial = join(scratch, "backup");
    await dump(source, settings, partial, withKey ? key : undefined).finally(source.close);
    await rename(partial, file);
    syncPath(dirname(file));
  } catch (error) {
    throw error instanceof StartError
      ? error
      : new StartError(`The backup was not written (${messageOf(error)}).`);
  } finally {
    if (scratch) await rm(scratch, { recursive: true, force: true });
  }
  console.log(
    `Wrote ${file}.`,
    withKey
      ? "It holds the key, and so opens every cloud account."
      : "It cannot be restored without the key, which it does not hold.",
  );
}
