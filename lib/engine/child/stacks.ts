import { mkdir } from "node:fs/promises";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import {
  LocalWorkspace,
  PulumiCommand,
  Stack,
  StackAlreadyExistsError,
} from "@pulumi/pulumi/automation/index.js";
import { SemVer } from "semver";
import { PROJECT } from "../program";
import type { EngineTask } from "../types";

/** The workspace has no program, because with one a CLI before 3.181 may not destroy. */
function openWorkspace(task: EngineTask, env: Record<string, string> = {}): Promise<LocalWorkspace> {
  return LocalWorkspace.create({
    // The SDK's own way to get a command starts the CLI to ask for its version, which the server has done once.
    pulumiCommand: Reflect.construct(PulumiCommand, [
      "pulumi",
      new SemVer(process.env.SLIPWAY_CLI_VERSION ?? ""),
    ]),
    workDir: process.cwd(),
    projectSettings: { name: PROJECT, runtime: "nodejs" },
    stackSettings: task.encryptionSalt
      ? { [task.stack]: { encryptionSalt: task.encryptionSalt } }
      : undefined,
    envVars: { PULUMI_CONFIG_PASSPHRASE: task.passphrase, ...env },
  });
}

/** After an update the SDK reads outputs and history, in three more CLI calls. Slipway takes both from state. */
function withoutAfterthoughts(stack: Stack): Stack {
  return Object.assign(stack, { outputs: async () => ({}), info: async () => undefined });
}

export async function openStack(task: EngineTask): Promise<Stack> {
  const workspace = await openWorkspace(task);
  // A stack that has been used is only selected: if its state is lost, starting afresh would double every resource.
  // Every command names its stack and fails if it is missing, so selecting needs no CLI call of its own.
  workspace.selectStack = async () => {};
  if (!task.encryptionSalt) {
    await workspace.createStack(task.stack).catch((error) => {
      if (!(error instanceof StackAlreadyExistsError)) throw error;
    });
  }
  const stack = await Stack.select(task.stack, workspace);
  if (task.breakLock) await stack.cancel();
  return withoutAfterthoughts(stack);
}

/** An empty stack of the same name and key, whose state goes when the run ends. */
export async function openScratchStack(task: EngineTask): Promise<Stack> {
  const folder = resolve("scratch-state");
  await mkdir(folder);
  return withoutAfterthoughts(
    await Stack.create(
      task.stack,
      await openWorkspace(task, { PULUMI_BACKEND_URL: pathToFileURL(folder).href }),
    ),
  );
}
