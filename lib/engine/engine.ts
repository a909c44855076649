import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { pick } from "es-toolkit";
import { ENGINE_CHILD } from "@/lib/paths";
import { versionOf } from "./locate-cli";
import { isGroupAlive, signalGroup } from "./process-group";
import { createRedactor } from "./redact";
import type { EngineResult, EngineTask, FromChild, RunEvent, ToChild } from "./types";

/** All that a run inherits from the server: how to reach the network. */
const INHERITED = [
  "HTTPS_PROXY",
  "HTTP_PROXY",
  "NO_PROXY",
  "https_proxy",
  "http_proxy",
  "no_proxy",
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
];

export interface EngineSettings {
  cli: string;
  stateDir: string;
  /** Where the CLI keeps provider plugins. */
  pulumiHome: string;
}

export interface RunHooks {
  env: Record<string, string>;
  signal: AbortSignal;
  /** The engine touches nothing until this has resolved. */
  onStart(pid: number): Promise<void>;
  onEvent(event: RunEvent): void;
}

export interface Engine {
  /** Runs one task in a process of its own: the Pulumi SDK keeps global state, so none serves two teams. */
  run(task: EngineTask, hooks?: RunHooks): Promise<EngineResult>;
  /** Whether any process of an earlier run, its CLI and plugins included, still lives. */
  isAlive(pid: number): boolean;
}

export function childEnvironment(
  settings: EngineSettings,
  scratch: string,
  extra: Record<string, string>,
): NodeJS.ProcessEnv {
  return {
    ...pick(process.env, INHERITED),
    NODE_ENV: "production",
    PATH: [dirname(settings.cli), "/usr/bin", "/bin"].join(delimiter),
    // Providers look for credentials in the home folder, so it is an empty one.
    HOME: scratch,
    USER: "slipway",
    // The CLI's event log holds secret inputs in plain text. It goes when the scratch folder does.
    TMPDIR: scratch,
    PULUMI_HOME: settings.pulumiHome,
    PULUMI_BACKEND_URL: pathToFileURL(settings.stateDir).href,
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_EXPERIMENTAL: "true",
    // The CLI lives for seconds, and would spend a quarter of its processor time collecting garbage.
    GOGC: "400",
    ...extra,
  };
}

async function runChild(task: EngineTask, hooks: RunHooks, env: NodeJS.ProcessEnv): Promise<EngineResult> {
  // Its own process group keeps a Ctrl+C in the server's terminal from reaching the CLI mid-step.
  const child = fork(ENGINE_CHILD, {
    env,
    cwd: env.HOME,
    execArgv: [],
    detached: true,
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  await once(child, "spawn");
  const pid = Number(child.pid);
  const closed = once(child, "close");
  // A child that has gone is reported through `closed`.
  const send = (message: ToChild): void => void child.send(message, () => {});
  const cancel = (): void => send({ type: "cancel" });

  let result: EngineResult | undefined;
  let stderr = "";
  child.stderr?.on("data", (chunk: Buffer) => (stderr += chunk.toString()));
  child.on("message", (message: FromChild) => {
    if (message.type === "event") hooks.onEvent(message.event);
    else result = message.result;
  });
  child.on("exit", () => signalGroup(pid, "SIGKILL"));

  try {
    await hooks.onStart(pid);
  } catch (error) {
    child.kill();
    throw error;
  }
  if (hooks.signal.aborted) cancel();
  hooks.signal.addEventListener("abort", cancel);
  send({ type: "task", task });
  const [code, signal] = await closed;
  hooks.signal.removeEventListener("abort", cancel);

  const lastWords = createRedactor(task.secrets)(stderr).slice(-2000);
  const message = `The engine's process ended (${signal ?? code}). ${lastWords}`.trim();
  return result ?? { outcome: "interrupted", failure: { reason: "interrupted", message } };
}

/** For a task that reaches no cloud and belongs to no run. */
const UNWATCHED: RunHooks = {
  env: {},
  signal: new AbortController().signal,
  onStart: async () => {},
  onEvent() {},
};

export async function createEngine(settings: EngineSettings): Promise<Engine> {
  const version = await versionOf(settings.cli);
  return {
    async run(task, hooks = UNWATCHED) {
      await mkdir(settings.stateDir, { recursive: true });
      const scratch = await mkdtemp(join(tmpdir(), "slipway-run-"));
      try {
        return await runChild(
          task,
          hooks,
          childEnvironment(settings, scratch, { ...hooks.env, SLIPWAY_CLI_VERSION: version }),
        );
      } finally {
        await rm(scratch, { recursive: true, force: true });
      }
    },
    isAlive: isGroupAlive,
  };
}
