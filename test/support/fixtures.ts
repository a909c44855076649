import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { PACKAGE_ROOT } from "@/lib/platform/paths";

const FOLDER = join(PACKAGE_ROOT, "test/fixtures/releases");

/** Data folders that releases wrote, oldest first. None is ever rewritten. */
export const FIXTURES = readdirSync(FOLDER).sort(new Intl.Collator("en", { numeric: true }).compare);

export function unpackFixture(name) {
  const folder = mkdtempSync(join(tmpdir(), "slipway-upgrade-"));
  execFileSync("tar", ["-x", "-C", folder], {
    input: brotliDecompressSync(readFileSync(join(FOLDER, name))),
  });
  return folder;
}
