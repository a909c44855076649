import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadOrCreateKey, openEmbeddedDatabase } from "@/lib/cli/data-folder";
import { locateCli } from "@/lib/engine/locate-cli";
import { PACKAGE_ROOT } from "@/lib/paths";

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
  loadOrCreateKey(TEMPLATE);
  await (await openEmbeddedDatabase(TEMPLATE, () => {})).client.close();
}

export function newDataFolder() {
  // The space and the percent sign prove that no path is pasted into a URL or command unescaped.
  const folder = mkdtempSync(join(tmpdir(), "slipway test 100%-"));
  cpSync(TEMPLATE, folder, { recursive: true });
  return folder;
}
