// Runs before anything is installed, so it uses Node's own modules alone.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = join(dirname(fileURLToPath(import.meta.url)), "..");

const BUILD_STAMP = "dist/.built";
const BUILD_INPUTS = [
  "app",
  "components",
  "i18n",
  "lib",
  "instrumentation-client.ts",
  "next.config.js",
  "package-lock.json",
  "public",
  "scripts",
];

function runWith(stdio, command, ...args) {
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1" };
  const { status } = spawnSync(command, args, { cwd: root, env, stdio });
  if (status !== 0) process.exit(status ?? 1);
}

/** Runs a command in the checkout, and ends this process if it fails. */
export const run = runWith.bind(null, "inherit");
/** Keeps standard output for what the user asked for, such as a benchmark's JSON. */
const runAside = runWith.bind(null, ["ignore", 2, 2]);

export function fingerprint(paths, hash = createHash("sha256")) {
  for (const path of paths) {
    const absolute = join(root, path);
    if (statSync(absolute).isDirectory()) {
      fingerprint(
        readdirSync(absolute).map((name) => join(path, name)),
        hash,
      );
    } else {
      hash.update(path).update(readFileSync(absolute));
    }
  }
  return hash;
}

function whenChanged(inputs, stamp, work) {
  const current = fingerprint(inputs).digest("hex");
  const stampFile = join(root, stamp);
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === current) return;
  work();
  writeFileSync(stampFile, current);
}

export function install() {
  whenChanged(["package-lock.json"], "node_modules/.slipway-installed", () => {
    console.error("Installing packages…");
    runAside(
      "npm",
      "ci",
      "--include=dev",
      "--ignore-scripts",
      "--fetch-timeout=90000",
      "--prefer-offline",
      "--no-audit",
      "--no-fund",
      "--loglevel=error",
    );
  });
}

export function build() {
  whenChanged(BUILD_INPUTS, BUILD_STAMP, () => {
    console.error("Building…");
    runAside(process.execPath, "scripts/build.js");
  });
}

/** For whatever writes to dist/ by itself. */
export function forgetBuild() {
  rmSync(join(root, BUILD_STAMP), { force: true });
}
