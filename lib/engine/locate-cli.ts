import { execFile } from "node:child_process";
import { basename, join, resolve } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { StartError } from "@/lib/platform/errors";
import { http } from "@/lib/platform/network/http";
import { TESTED_CLI } from "./internals/versions";

const HOW_TO_INSTALL = `Install version ${TESTED_CLI.newest} (https://www.pulumi.com/docs/install/) and put it on PATH, or set SLIPWAY_PULUMI_PATH.`;

interface Search {
  configured?: string;
  /** A fetched copy is kept in this folder. */
  ownDir: string;
  onProgress(message: string): void;
}

function executable(command: string): Promise<string | null> {
  return which(command, { nothrow: true });
}

async function fromCondaForge(ownDir: string): Promise<void> {
  const source = ["--override-channels", "--channel", "conda-forge", `pulumi-core=${TESTED_CLI.oldest}`];
  await promisify(execFile)("micromamba", ["create", "--yes", "--quiet", "--prefix", ownDir, ...source]);
}

/** The Automation API runs this same installer, but fetches it past the proxy. */
async function fromPulumi(ownDir: string): Promise<void> {
  const script = await http("https://get.pulumi.com/install.sh", { timeout: { request: 120_000 } }).text();
  const options = ["--no-edit-path", "--install-root", ownDir, "--version", TESTED_CLI.newest];
  await promisify(execFile)("/bin/sh", ["-c", script, "install.sh", ...options]);
}

/** Finds the Pulumi CLI, or fetches a tested one. */
export async function locateCli({ configured, ownDir, onProgress }: Search): Promise<string> {
  if (configured) {
    const cli = basename(configured) === "pulumi" && (await executable(resolve(configured)));
    if (!cli)
      throw new StartError(`SLIPWAY_PULUMI_PATH must be an executable file named pulumi: ${configured}`);
    return cli;
  }
  const ownCopy = join(ownDir, "bin", "pulumi");
  const present = (await executable("pulumi")) ?? (await executable(ownCopy));
  if (present) return resolve(present);

  onProgress("Fetching the Pulumi CLI…");
  const sources = (await executable("micromamba")) ? [fromCondaForge, fromPulumi] : [fromPulumi];
  for (const source of sources) {
    const fetched = await source(ownDir).then(
      () => executable(ownCopy),
      () => null,
    );
    if (fetched) return fetched;
  }
  throw new StartError(`The Pulumi CLI is missing and could not be downloaded. ${HOW_TO_INSTALL}`);
}

export async function versionOf(cli: string): Promise<string> {
  const env = { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" };
  return (await promisify(execFile)(cli, ["version"], { env })).stdout.trim();
}
