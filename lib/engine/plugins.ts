import { execFile } from "node:child_process";
import { mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { sum } from "es-toolkit";
import { type PackageName, PACKAGES } from "@/lib/providers/packages";
import type { EngineSettings } from "./engine";
import { hasPlugin } from "./internals/plugin-folder";

const PROGRESS_EVERY_MS = 3000;

/** The name of the release's archive, which a mirror or a folder must keep. */
export function archiveOf(name: PackageName): string {
  return `pulumi-resource-${name}-v${PACKAGES[name].version}-${process.platform}-${process.arch.replace("x64", "amd64")}.tar.gz`;
}

function sourceArguments(name: PackageName, source = PACKAGES[name].pluginDownloadURL): string[] {
  if (!source) return [];
  return source.includes("://") ? ["--server", source] : ["--file", resolve(source, archiveOf(name))];
}

async function megabytesIn(folder: string): Promise<string> {
  const sizes = await Promise.all(
    (await readdir(folder)).map(async (file) => (await stat(join(folder, file))).size),
  );
  return (sum(sizes) / 1e6).toFixed(1);
}

/** The CLI downloads, because it knows proxies. Without a terminal it shows no progress, so its file is watched. */
export async function installPlugin(
  settings: EngineSettings,
  environmentIn: (scratch: string) => NodeJS.ProcessEnv,
  name: PackageName,
  onProgress: (message: string) => void,
  signal?: AbortSignal,
): Promise<void> {
  if (hasPlugin(settings, name)) return;
  const scratch = await mkdtemp(join(tmpdir(), "slipway-plugin-"));
  onProgress(`Fetching ${archiveOf(name)}…`);
  const watch = setInterval(
    () =>
      void megabytesIn(scratch).then(
        (size) => onProgress(`${name}: ${size} MB`),
        () => {},
      ),
    PROGRESS_EVERY_MS,
  );
  try {
    const command = [
      "plugin",
      "install",
      "resource",
      name,
      PACKAGES[name].version,
      "--exact",
      "--reinstall",
      ...sourceArguments(name, settings.pluginSource),
    ];
    await promisify(execFile)(settings.cli, command, {
      env: environmentIn(scratch),
      cwd: scratch,
      signal,
    }).catch((error) => {
      const said = /error: (.*)/.exec(String(error.stderr))?.[1] ?? String(error.code);
      // A mirror's address can hold its password.
      throw new Error(`Could not install the plugin ${name}: ${said.replace(/\/\/[^/@\s]+@/g, "//")}`);
    });
    onProgress(`Installed the plugin ${name}.`);
  } finally {
    clearInterval(watch);
    await rm(scratch, { recursive: true, force: true });
  }
}
