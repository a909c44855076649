import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { millisecondsInHour, millisecondsInMinute } from "date-fns/constants";
import { needsSetup } from "@/lib/identity/auth/setup";
import type { Services } from "@/lib/identity/core/context";
import { makeFolder } from "@/lib/platform/disk";
import { COMMAND_LINE } from "@/lib/platform/paths";
import type { Settings } from "@/lib/platform/settings";
import { UNFINISHED } from "./backup-format";
import { backendOf } from "./storage";

const DAILY = /^slipway-\d{4}-\d\d-\d\d\.backup/;
/** A lease needs a subject, and a backup has none. */
const WHOLE_INSTALLATION = "00000000-0000-0000-0000-000000000000";

export function backupFolderOf(settings: Settings): string {
  return settings.SLIPWAY_BACKUP_DIR ?? join(settings.SLIPWAY_DATA_DIR, "backups");
}

/** Lists the daily backups, newest first. Other files in the folder are never counted or removed. */
async function dailyFiles(settings: Settings): Promise<Record<"whole" | "unfinished", string[]>> {
  const folder = backupFolderOf(settings);
  const names = (existsSync(folder) ? await readdir(folder) : []).filter((name) => DAILY.test(name));
  const endingIn = (test: (rest: string) => boolean): string[] =>
    names
      .filter((name) => test(name.replace(DAILY, "")))
      .map((name) => join(folder, name))
      .sort()
      .reverse();
  return { whole: endingIn((rest) => !rest), unfinished: endingIn((rest) => rest.startsWith(UNFINISHED)) };
}

export async function lastBackupTime(settings: Settings): Promise<Date | undefined> {
  const [newest] = (await dailyFiles(settings)).whole;
  return newest ? (await stat(newest)).mtime : undefined;
}

/** The backup runs in a child process, which keeps the server's thread free and returns its memory when it ends. */
async function runBackup(settings: Settings, file: string, signal?: AbortSignal): Promise<void> {
  const env = {
    ...process.env,
    ...backendOf(settings),
    DATABASE_URL: settings.DATABASE_URL,
    SLIPWAY_DATA_DIR: settings.SLIPWAY_DATA_DIR,
    SLIPWAY_STATE_URL: settings.SLIPWAY_STATE_URL,
    SLIPWAY_SECRET_KEY: settings.SLIPWAY_SECRET_KEY?.toString("hex"),
    SLIPWAY_MIN_FREE_MB: String(settings.SLIPWAY_MIN_FREE_MB),
  };
  await promisify(execFile)(process.execPath, [COMMAND_LINE, "backup", file], { env, signal });
}

async function removeAll(paths: string[]): Promise<void> {
  for (const path of paths) await rm(path, { recursive: true, force: true });
}

/** Old backups are removed only after a new one is complete. They go by count, so that a long stop does not remove them all. */
export async function takeDailyBackup(
  { db, settings, leases }: Services,
  signal?: AbortSignal,
): Promise<void> {
  const folder = backupFolderOf(settings);
  const file = join(folder, `slipway-${new Date().toISOString().slice(0, 10)}.backup`);
  if (await needsSetup(db)) return;
  await leases.hold("backup", WHOLE_INSTALLATION, async () => {
    if (existsSync(file)) return;
    makeFolder(folder);
    // The remains of a killed backup could take the space that this one needs.
    await removeAll((await dailyFiles(settings)).unfinished);
    await runBackup(settings, file, signal);
    await removeAll((await dailyFiles(settings)).whole.slice(settings.SLIPWAY_BACKUP_DAYS));
  });
}

/** Checks for a due backup a minute after the start, and then each hour. Returns the function that stops it. */
export function startDailyBackups(services: Services): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  async function repeat(): Promise<void> {
    let wait = millisecondsInMinute;
    while (await sleep(wait, true, { signal }).catch(() => false)) {
      wait = millisecondsInHour;
      await takeDailyBackup(services, signal).catch(
        (err) => signal.aborted || services.log.error({ err }, "The daily backup failed"),
      );
    }
  }
  const repeating = services.settings.SLIPWAY_BACKUP_DAYS > 0 ? repeat() : undefined;
  return async () => {
    stopping.abort();
    await repeating;
  };
}
