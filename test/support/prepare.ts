import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { KEY_CHECK, openVault } from "@/lib/cli/key";
import { withStorage } from "@/lib/cli/storage";
import { setFact } from "@/lib/db/facts";
import { migrate } from "@/lib/db/migrate";
import { locateCli } from "@/lib/engine/locate-cli";
import { PACKAGE_ROOT } from "@/lib/paths";
import { readSettings } from "@/lib/settings";

const CACHE = join(PACKAGE_ROOT, ".cache");
const TEMPLATE = join(CACHE, "data-template");

/** The embedded database is WebAssembly. Optimising it takes seconds that a short-lived process does not win back. */
export const SHORT_LIVED = ["--no-wasm-tier-up", "--no-wasm-dynamic-tiering"];
for (const flag of SHORT_LIVED) setFlagsFromString(flag);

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
