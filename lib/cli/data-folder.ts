import { randomBytes } from "node:crypto";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";
import writeFileAtomic from "write-file-atomic";
import { type Connection, openDatabase } from "@/lib/db/connection";
import { messageOf, StartError } from "@/lib/errors";
import { SecretKey, type Settings } from "@/lib/settings";

/** Creates the folder and keeps every other server out of it. Returns the function that lets go. */
export function claimDataFolder(folder: string): () => void {
  let lock: number;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    lock = openSync(join(folder, "lock"), "a");
  } catch (error) {
    throw new StartError(`The data folder ${folder} cannot be written (${messageOf(error)}).`);
  }
  if (tryLock(lock)) return () => closeSync(lock);
  closeSync(lock);
  throw new StartError(
    `The data folder ${folder} is in use by another Slipway. Stop that one, or set SLIPWAY_DATA_DIR.`,
  );
}

export function loadOrCreateKey(folder: string): Buffer {
  const file = join(folder, "secret.key");
  if (!existsSync(file)) {
    if (existsSync(join(folder, "database"))) {
      throw new StartError(`The key ${file} is missing. Put it back, or set SLIPWAY_SECRET_KEY.`);
    }
    writeFileAtomic.sync(file, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600 });
  }
  const key = SecretKey.safeParse(readFileSync(file, "utf8")).data;
  if (!key) throw new StartError(`The key ${file} is damaged: it must hold 32 bytes in hex.`);
  return key;
}

/** For a command that works on an installation, and must not start a new one. */
export function requireKey({ SLIPWAY_SECRET_KEY: key, SLIPWAY_DATA_DIR: folder }: Settings): Buffer {
  if (!key && !existsSync(join(folder, "secret.key")))
    throw new StartError(`There is no key in ${folder}. Set SLIPWAY_DATA_DIR or SLIPWAY_SECRET_KEY.`);
  return key ?? loadOrCreateKey(folder);
}

export async function openEmbeddedDatabase(
  folder: string,
  onProgress: (message: string) => void,
): Promise<Connection> {
  const database = join(folder, "database");
  if (!existsSync(database)) {
    onProgress("Creating the database…");
    // Made aside, so that a first start that is stopped halfway leaves no broken database.
    const unfinished = `${database}.new`;
    rmSync(unfinished, { recursive: true, force: true });
    await (await openDatabase(unfinished)).client.close();
    renameSync(unfinished, database);
  }
  return openDatabase(database);
}
