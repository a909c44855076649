import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { LocalWorkspace, PulumiCommand, Stack } from "@pulumi/pulumi/automation/index.js";
import { SemVer } from "semver";
import { found } from "@/lib/platform/errors";
import { PROJECT } from "../program";
import type { EngineTask } from "../types";
import { followEventPipe } from "./event-pipe";
import { State } from "./state";
import { stateStore, type StateStore } from "./state-store";

export const PLAN_FILE = resolve("plan.json");

/** The workspace has no program, because with one a CLI before 3.181 may not destroy. */
export async function openStack(task: EngineTask, env: Record<string, string> = {}): Promise<Stack> {
  const workspace = await LocalWorkspace.create({
    // The SDK's own way to get a command starts the CLI to ask for its version, which the server has done once.
    pulumiCommand: Reflect.construct(PulumiCommand, [
      "pulumi",
      new SemVer(process.env.SLIPWAY_CLI_VERSION ?? ""),
    ]),
    workDir: process.cwd(),
    projectSettings: { name: PROJECT, runtime: "nodejs" },
    stackSettings: { [task.stack]: { encryptionSalt: task.encryptionSalt } },
    envVars: { PULUMI_CONFIG_PASSPHRASE: task.passphrase, ...env },
  });
  // Every command names its stack and fails if it is missing, so selecting needs no CLI call of its own.
  workspace.selectStack = async () => {};
  const stack = await Stack.select(task.stack, workspace);
  // This is the SDK's private reader of the event file.
  Reflect.set(stack, "readLines", followEventPipe);
  // After an update the SDK reads outputs and history, in three more CLI calls. Slipway takes both from state.
  return Object.assign(stack, {
    outputs: async () => ({}),
    info: async () => undefined,
  });
}

function storeOf({ workspace }: Stack): StateStore {
  return stateStore({ ...process.env, ...workspace.envVars });
}

/** Reads the state with its secrets encrypted. The SDK's own call is slow, because it starts the CLI. */
export async function readState(stack: Stack): Promise<State> {
  return State.fromCheckpoint(found(await storeOf(stack).read(stack.name)));
}

export async function readOpenedState(stack: Stack): Promise<State> {
  return new State(await stack.exportStack());
}

export function writeState(stack: Stack, state: State): Promise<void> {
  return storeOf(stack).write(stack.name, state.toCheckpoint(stack.name));
}

/** Opens a stack of the same name and key, whose state goes when the run ends. */
export async function openScratchStack(task: EngineTask, state = new State()): Promise<Stack> {
  const scratch = await openStack(task, { PULUMI_BACKEND_URL: pathToFileURL(resolve("scratch-state")).href });
  await storeOf(scratch).prepare();
  await writeState(scratch, state);
  return scratch;
}
