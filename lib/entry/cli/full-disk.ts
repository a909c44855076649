import { tmpdir } from "node:os";
import { attempt, compact } from "es-toolkit";
import { freeBytes } from "@/lib/platform/disk";
import { StartError } from "@/lib/platform/errors";
import { outageOf } from "@/lib/platform/outage";
import { readSettings } from "@/lib/platform/settings";

/** The database grows its log by 16 MB at a time and deletes a piece that did not fit, so a full disk can show that much free. */
const MIN_FREE_BYTES = 20 * 1024 * 1024;

/** Gives a message if a command failed because a disk is full. PGlite's errors do not say so, so this checks the disk. */
export async function fullDiskSentence(error: unknown): Promise<string | undefined> {
  const saysSo = outageOf(error) === "diskFull";
  if (!saysSo && error instanceof StartError) return undefined;
  const [, settings] = attempt(() => readSettings(process.env));
  for (const folder of compact([settings?.SLIPWAY_DATA_DIR, tmpdir()])) {
    const free = await freeBytes(folder).catch(() => Infinity);
    if (free < MIN_FREE_BYTES)
      return `The disk that holds ${folder} is full. Make room on it, and try again.`;
  }
  return saysSo ? "The disk is full. Make room on it, and try again." : undefined;
}
