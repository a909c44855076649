import { closeSync, fsyncSync, mkdirSync, openSync, readdirSync } from "node:fs";
import { statfs } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";

// A file's name is in its folder, so a new or renamed file survives a power cut only once the folder is synced too.

export function syncPath(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function syncTree(folder: string): void {
  for (const entry of readdirSync(folder, { recursive: true, encoding: "utf8" }))
    syncPath(join(folder, entry));
  syncPath(folder);
}

export function makeFolder(folder: string): void {
  const first = mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let made = folder; first && made.startsWith(first); made = dirname(made)) syncPath(dirname(made));
}

/** A kill or a power cut leaves the old text or the new, never a part. */
export function writeDurably(file: string, text: string): void {
  makeFolder(dirname(file));
  writeFileAtomic.sync(file, text, { mode: 0o600 });
  syncPath(dirname(file));
}

export async function freeBytes(folder: string): Promise<number> {
  const { bavail, bsize } = await statfs(folder);
  return bavail * bsize;
}
