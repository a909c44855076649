import { delimiter, dirname } from "node:path";
import { compact, pick } from "es-toolkit";
import pLimit from "p-limit";
import { proxyVariable } from "@/lib/platform/network/proxy";
import { type Child, type RunHooks, startChild } from "./child-process";
import { hasPlugin } from "./internals/plugin-folder";
import { versionOf } from "./locate-cli";
import { installPlugin } from "./plugins";
import type { ProviderPackage } from "./program";
import type { EngineResult, EngineSettings, EngineTask } from "./types";

/** A run inherits only the server's network settings. */
const INHERITED = [
  "HTTPS_PROXY",
  "HTTP_PROXY",
  "https_proxy",
  "http_proxy",
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  "NODE_EXTRA_CA_CERTS",
];

// Loading the next child would slow down a task that has just begun, or a result on its way to the page.
const REFILL_AFTER_START_MS = 3000;
const REFILL_AFTER_END_MS = 250;
const WARM_MS = 15 * 60_000;

export interface Engine {
  cliVersion: string;
  run(task: EngineTask, hooks?: RunHooks): Promise<EngineResult>;
  /** Keeps a child loaded for the next task, until none has come for a while. It has no credentials until it gets one. */
  keepWarm(): void;
  close(): Promise<void>;
  /** Does nothing if the plugin is there. */
  installPlugin(
    pkg: ProviderPackage,
    onProgress: (message: string) => void,
    signal?: AbortSignal,
  ): Promise<void>;
}

export function childEnvironment(settings: EngineSettings, scratch: string): NodeJS.ProcessEnv {
  // A run's processes talk to each other over gRPC, whose Node client would send even that to the proxy.
  const direct = compact([proxyVariable("NO_PROXY"), "127.0.0.1,localhost"]).join();
  return {
    ...pick(process.env, INHERITED),
    NO_PROXY: direct,
    no_proxy: direct,
    ...settings.backend,
    NODE_ENV: "production",
    PATH: [dirname(settings.cli), "/usr/bin", "/bin"].join(delimiter),
    // Providers look for credentials in the home folder, so it is an empty one.
    HOME: scratch,
    USER: "slipway",
    TMPDIR: scratch,
    PULUMI_HOME: settings.pulumiHome,
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_EXPERIMENTAL: "true",
    // Slipway keeps its own snapshots, and the CLI would never remove its copies.
    PULUMI_DISABLE_CHECKPOINT_BACKUPS: "true",
    PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS: "true",
    // The CLI lives for seconds, and would spend a quarter of its processor time collecting garbage.
    GOGC: "400",
  };
}

export async function createEngine(settings: EngineSettings): Promise<Engine> {
  const version = await versionOf(settings.cli);
  const environmentIn = (scratch: string): NodeJS.ProcessEnv => ({
    ...childEnvironment(settings, scratch),
    SLIPWAY_CLI_VERSION: version,
    SLIPWAY_SDKS: settings.sdks?.join(),
  });
  const oneAtATime = pLimit(1);
  let spare: Promise<Child> | undefined;
  let warm = false;
  let refilling: NodeJS.Timeout | undefined;

  let cooling: NodeJS.Timeout | undefined;

  async function cool(): Promise<void> {
    const waiting = spare;
    [warm, spare] = [false, undefined];
    (await waiting?.catch(() => undefined))?.discard();
  }

  function refillIn(milliseconds: number): void {
    clearTimeout(refilling);
    refilling = setTimeout(() => {
      if (warm) (spare ??= startChild(environmentIn)).catch(() => (spare = undefined));
    }, milliseconds).unref();
  }

  return {
    cliVersion: version,
    async run(task, hooks = { env: {} }) {
      cooling?.refresh();
      const taken = spare;
      spare = undefined;
      refillIn(REFILL_AFTER_START_MS);
      try {
        const child = await taken;
        return await (child?.isUsable() ? child : await startChild(environmentIn)).run(task, hooks);
      } finally {
        refillIn(REFILL_AFTER_END_MS);
      }
    },
    keepWarm() {
      if (!warm) refillIn(0);
      warm = true;
      clearTimeout(cooling);
      cooling = setTimeout(cool, WARM_MS).unref();
    },
    close: cool,
    async installPlugin(pkg, onProgress, signal) {
      if (!hasPlugin(settings, pkg))
        await oneAtATime(() => installPlugin(settings, environmentIn, pkg, onProgress, signal));
    },
  };
}
