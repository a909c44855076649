import { closeSync, existsSync, openSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";
import type { Connection } from "@/lib/platform/db/connection";
import { openEmbedded } from "@/lib/platform/db/embedded";
import { makeFolder, syncPath, syncTree } from "@/lib/platform/disk";
import { messageOf, StartError } from "@/lib/platform/errors";

export class FolderInUse extends StartError {}

/** Creates the folder and locks every other server out of it. Returns the function that unlocks it. */
export function claimDataFolder(folder: string): () => void {
  let lock: number;
  try {
    makeFolder(folder);
    lock = openSync(join(folder, "lock"), "a");
  } catch (error) {
    throw new StartError(`The data folder ${folder} cannot be written (${messageOf(error)}).`);
  }
  if (tryLock(lock)) return () => closeSync(lock);
  closeSync(lock);
  throw new FolderInUse(
    `The data folder ${folder} is in use by another Slipway. Stop that one, or set SLIPWAY_DATA_DIR.`,
  );
}

export async function openEmbeddedDatabase(
  folder: string,
  onProgress: (message: string) => void,
): Promise<Connection> {
  const database = join(folder, "database");
  if (!existsSync(database)) {
    onProgress("Creating the database…");
    // The database is made under another name, so that an interrupted first start leaves no broken one.
    const unfinished = `${database}.new`;
    rmSync(unfinished, { recursive: true, force: true });
    await (await openEmbedded(unfinished)).close();
    syncTree(unfinished);
    renameSync(unfinished, database);
    syncPath(folder);
  }
  return openEmbedded(database);
}
