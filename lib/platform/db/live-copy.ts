import { constants } from "node:fs";
import { copyFile, mkdir, readdir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { sum } from "es-toolkit";
import pRetry from "p-retry";

const CONTROL_FILE = "global/pg_control";
const LOG_FOLDER = "pg_wal";

/** A running database deletes its own files, so a missing one is no error. */
function unlessGone(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

async function copyFolder(from: string, to: string, except?: string): Promise<void> {
  await mkdir(to, { recursive: true, mode: 0o700 });
  for (const entry of await readdir(from, { withFileTypes: true })) {
    if (entry.name === except) continue;
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    await (
      entry.isDirectory() ? copyFolder(source, target) : copyFile(source, target, constants.COPYFILE_FICLONE)
    ).catch(unlessGone);
  }
}

export async function sizeOfDatabase(folder: string): Promise<number> {
  const entries = await readdir(folder, { recursive: true });
  const stats = await Promise.all(entries.map((entry) => stat(join(folder, entry)).catch(unlessGone)));
  return sum(stats.map((one) => one?.size ?? 0));
}

/**
 * Copies an embedded database that another process is writing to, the way PostgreSQL takes a base backup. The log is
 * copied last, so it holds every change since the checkpoint, and opening the copy replays it over any torn page.
 * A new checkpoint may recycle that log, so the copy then starts again.
 */
export async function copyLiveDatabase(from: string, to: string): Promise<void> {
  const control = (): Promise<Buffer> => readFile(join(from, CONTROL_FILE));
  const overtaken = new Error("The database is written to faster than it can be copied.");
  await pRetry(
    async () => {
      await rm(to, { recursive: true, force: true });
      const before = await control();
      await copyFolder(from, to, LOG_FOLDER);
      await copyFolder(join(from, LOG_FOLDER), join(to, LOG_FOLDER));
      if (!before.equals(await control())) throw overtaken;
    },
    { retries: 10, minTimeout: 0, shouldRetry: ({ error }) => error === overtaken },
  );
}
