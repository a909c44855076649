import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { locateCli } from "@/lib/engine/locate-cli";
import { KEY_CHECK, openVault } from "@/lib/entry/cli/key";
import { withStorage } from "@/lib/entry/cli/storage";
import { setFact } from "@/lib/platform/db/facts";
import { migrate } from "@/lib/platform/db/migrate";
import { PACKAGE_ROOT } from "@/lib/platform/paths";
import { readSettings } from "@/lib/platform/settings";

const CACHE = join(PACKAGE_ROOT, ".cache");
const TEMPLATE = join(CACHE, "data-template");

export function pulumiCli() {
  return locateCli({
    configured: process.env.SLIPWAY_PULUMI_PATH,
    ownDir: join(CACHE, "pulumi-cli"),
    onProgress: console.log,
  });
}

/** Creating a database takes seconds, so tests copy one. */
export async function prepareTemplate() {
  rmSync(TEMPLATE, { recursive: true, force: true });
  mkdirSync(TEMPLATE, { recursive: true });
  const settings = readSettings({ SLIPWAY_DATA_DIR: TEMPLATE });
  await withStorage(settings, async ({ db }) => {
    const vault = await openVault(db, settings);
    await migrate(db);
    await setFact(db, KEY_CHECK, vault.derive("key-check"));
  });
}

export function newDataFolder() {
  // The space and the percent sign prove that no path is pasted into a URL or command unescaped.
  const folder = mkdtempSync(join(tmpdir(), "slipway test 100%-"));
  cpSync(TEMPLATE, folder, { recursive: true });
  return folder;
}
