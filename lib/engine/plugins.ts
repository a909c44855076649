import { execFile } from "node:child_process";
import { mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { noop, sum } from "es-toolkit";
import { hasPlugin } from "./internals/plugin-folder";
import type { ProviderPackage } from "./program";
import type { EngineSettings } from "./types";

const PROGRESS_EVERY_MS = 3000;

/** A mirror or a folder must keep the release's archive under this name. */
export function archiveOf(pkg: ProviderPackage): string {
  return `pulumi-resource-${pkg.name}-v${pkg.version}-${process.platform}-${process.arch.replace("x64", "amd64")}.tar.gz`;
}

function sourceArguments(pkg: ProviderPackage, source = pkg.pluginDownloadURL): string[] {
  if (!source) return [];
  return source.includes("://") ? ["--server", source] : ["--file", resolve(source, archiveOf(pkg))];
}

async function megabytesIn(folder: string): Promise<string> {
  const sizes = await Promise.all(
    (await readdir(folder)).map(async (file) => (await stat(join(folder, file))).size),
  );
  return (sum(sizes) / 1e6).toFixed(1);
}

/** The CLI does the download, because it knows proxies. It prints no progress, so its file is watched. */
export async function installPlugin(
  settings: EngineSettings,
  environmentIn: (scratch: string) => NodeJS.ProcessEnv,
  pkg: ProviderPackage,
  onProgress: (message: string) => void,
  signal?: AbortSignal,
): Promise<void> {
  if (hasPlugin(settings, pkg)) return;
  const scratch = await mkdtemp(join(tmpdir(), "slipway-plugin-"));
  onProgress(`Fetching ${archiveOf(pkg)}…`);
  const report = async (): Promise<void> => onProgress(`${pkg.name}: ${await megabytesIn(scratch)} MB`);
  const watch = setInterval(() => void report().catch(noop), PROGRESS_EVERY_MS);
  try {
    // Without --reinstall, the CLI leaves alone what another worker has just installed. It still redoes a partial one.
    const source = sourceArguments(pkg, settings.pluginSource);
    const command = ["plugin", "install", "resource", pkg.name, pkg.version, "--exact", ...source];
    await promisify(execFile)(settings.cli, command, {
      env: environmentIn(scratch),
      cwd: scratch,
      signal,
    }).catch((error) => {
      const said = /error: (.*)/.exec(String(error.stderr))?.[1] ?? String(error.code);
      // A mirror's address can hold its password.
      throw new Error(`Could not install the plugin ${pkg.name}: ${said.replace(/\/\/[^/@\s]+@/g, "//")}`);
    });
    onProgress(`Installed the plugin ${pkg.name}.`);
  } finally {
    clearInterval(watch);
    await rm(scratch, { recursive: true, force: true });
  }
}
