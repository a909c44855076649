import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { locateCli } from "@/lib/engine/locate-cli";
import { KEY_CHECK, openVault } from "@/lib/entry/cli/key";
import { withStorage } from "@/lib/entry/cli/storage";
import { setFact } from "@/lib/platform/db/facts";
import { startJobs } from "@/lib/platform/db/jobs";
import { migrate } from "@/lib/platform/db/migrate";
import { createSignals } from "@/lib/platform/db/signals";
import { PACKAGE_ROOT } from "@/lib/platform/paths";
import { readSettings } from "@/lib/platform/settings";
import { fingerprint } from "../../scripts/prepare.js";

const CACHE = join(PACKAGE_ROOT, ".cache");
const TEMPLATE = join(CACHE, "data-template");
const TEMPLATE_INPUTS = ["lib/platform", "lib/entry/cli", "package-lock.json", "test/support/prepare.ts"];

export function pulumiCli() {
  return locateCli({
    configured: process.env.SLIPWAY_PULUMI_PATH,
    ownDir: join(CACHE, "pulumi-cli"),
    onProgress: console.log,
  });
}

/** Creating a database takes seconds, so tests copy one. It is made again only when the code that makes it changes. */
export async function prepareTemplate() {
  const wanted = fingerprint(TEMPLATE_INPUTS).digest("hex");
  const stamp = `${TEMPLATE}.stamp`;
  if (existsSync(TEMPLATE) && existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  for (const path of [stamp, TEMPLATE]) rmSync(path, { recursive: true, force: true });
  mkdirSync(TEMPLATE, { recursive: true });
  const settings = readSettings({ SLIPWAY_DATA_DIR: TEMPLATE });
  await withStorage(settings, async (storage) => {
    const { db } = storage;
    const vault = await openVault(db, settings);
    await migrate(db);
    await setFact(db, KEY_CHECK, vault.derive("key-check"));
    await (await startJobs(storage, await createSignals(storage), console)).stop();
  });
  writeFileSync(stamp, wanted);
}

/** A folder in memory makes copying and syncing a database free. A container's is usually too small. */
export function quickestDisk() {
  const memory = existsSync("/dev/shm") && statfsSync("/dev/shm");
  return memory && memory.bavail * memory.bsize > 4e9 ? "/dev/shm" : tmpdir();
}

export function newDataFolder(parent = tmpdir()) {
  // The space and the percent sign prove that no path is pasted into a URL or command unescaped.
  const folder = mkdtempSync(join(parent, "slipway test 100%-"));
  cpSync(TEMPLATE, folder, { recursive: true });
  return folder;
}
