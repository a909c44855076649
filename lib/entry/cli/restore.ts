import { createReadStream } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { sql } from "drizzle-orm";
import type * as z from "zod";
import type { StateStore } from "@/lib/engine/internals/state-store";
import type { Db } from "@/lib/platform/db/connection";
import { setFact } from "@/lib/platform/db/facts";
import { migrate, requireKnownSchema, schemaVersionOf } from "@/lib/platform/db/migrate";
import { inBatches } from "@/lib/platform/db/rows";
import { makeFolder, writeDurably } from "@/lib/platform/disk";
import { messageOf, StartError } from "@/lib/platform/errors";
import { readSettings, SecretKey, type Settings } from "@/lib/platform/settings";
import { createVault } from "@/lib/platform/vault";
import { sandboxTenants } from "@/lib/sandbox/tables";
import { RESTORED } from "../worker/after-restore";
import { BACKUP_FORMAT, BackupEntry, BackupHeader } from "./backup-format";
import { findKey, KEY_CHECK, keyFileOf, writeKey } from "./key";
import { prepareState, type Storage, withStorage } from "./storage";

async function* linesOf(file: string): AsyncGenerator<unknown> {
  try {
    for await (const line of createInterface({
      input: pipeline(createReadStream(file), createGunzip(), () => {}),
    }))
      yield JSON.parse(line);
  } catch (error) {
    throw new StartError(`${file} is not a whole Slipway backup (${messageOf(error)}).`);
  }
}

/** Reads to the end, where the checksum is, so that a damaged file changes nothing. */
async function inspect(file: string): Promise<z.infer<typeof BackupHeader> & { keyCheck?: string }> {
  let header: z.infer<typeof BackupHeader> | undefined;
  let keyCheck: string | undefined;
  for await (const line of linesOf(file)) {
    const entry = header && BackupEntry.safeParse(line).data;
    if (entry && "table" in entry && entry.table === "installation") {
      const facts: { name: string; value: string }[] = JSON.parse(entry.rows);
      keyCheck ??= facts.find(({ name }) => name === KEY_CHECK)?.value;
    }
    header ??= BackupHeader.safeParse(line).data;
    if (!header) break;
  }
  if (!header) throw new StartError(`${file} is not a Slipway backup.`);
  if (header.slipwayBackup > BACKUP_FORMAT)
    throw new StartError("A newer Slipway wrote this backup. Upgrade Slipway.");
  requireKnownSchema(header.schema);
  return { ...header, keyCheck };
}

async function load(
  tx: Db,
  file: string,
  { state }: Storage,
  settings: Settings,
  schema: number,
): Promise<void> {
  const tenants: (typeof sandboxTenants.$inferInsert)[] = [];
  const lines = linesOf(file);
  await lines.next();
  await migrate(tx, schema);
  for await (const line of lines) {
    const entry = BackupEntry.parse(line);
    if ("tenant" in entry) tenants.push({ id: entry.tenant, content: entry.content });
    else if ("stack" in entry) await state.write(entry.stack, entry.checkpoint);
    else
      await tx.execute(
        sql`insert into ${sql.identifier(entry.table)} select * from json_populate_recordset(null::${sql.identifier(entry.table)}, ${entry.rows}::text::json)`,
      );
  }
  await tx.execute(
    sql`select setval(pg_get_serial_sequence('audit_entries', 'id'), max(id)) from audit_entries`,
  );
  await migrate(tx);
  await setFact(tx, RESTORED, new Date().toISOString());
  if (settings.DATABASE_URL) return inBatches(tenants, (batch) => tx.insert(sandboxTenants).values(batch));
  for (const { id, content } of tenants)
    writeDurably(join(settings.SLIPWAY_DATA_DIR, "sandbox", `${id}.json`), content);
}

/** State that is already in the store may be newer than the backup, so it is never overwritten. */
function keepingPresent(state: StateStore): StateStore {
  return {
    ...state,
    async write(stack, checkpoint) {
      const present = await state.read(stack);
      if (present === undefined) await state.write(stack, checkpoint);
      else if (present !== checkpoint) console.log(`Kept the state that the store already has for ${stack}.`);
    },
  };
}

export async function restore(file: string): Promise<void> {
  const settings = readSettings(process.env);
  const { schema, key: carried, keyCheck } = await inspect(file);
  const own = findKey(settings);
  const key = own ?? SecretKey.safeParse(carried).data;
  if (!key)
    throw new StartError(
      `This backup holds no key. Set SLIPWAY_SECRET_KEY, or put its key at ${keyFileOf(settings)}.`,
    );
  if (keyCheck !== createVault(key).derive("key-check"))
    throw new StartError("The secret key is not the one that this backup was encrypted with.");
  await withStorage(settings, async (storage) => {
    if ((await schemaVersionOf(storage.db)) > 0)
      throw new StartError("This database is not empty. Restore into a new data folder or database.");
    await prepareState(storage.state);
    makeFolder(settings.SLIPWAY_DATA_DIR);
    if (!own) writeKey(keyFileOf(settings), key);
    await storage.db.transaction((tx) =>
      load(tx, file, { ...storage, state: keepingPresent(storage.state) }, settings, schema),
    );
  });
  console.log(
    "Restored. Do not run the old installation beside this one: both would act on the same resources.",
    "Timers that have fallen due wait for their owners.",
  );
}
