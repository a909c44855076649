import { readFile, writeFile } from "node:fs/promises";

import { LocalWorkspace, Stack } from "@pulumi/pulumi/automation/index.js";
import type { EngineResult, EngineTask, Plan, PlanBinding, RunEvent } from "../types";
import { inlineProgram } from "./inline-program";
import { PLAN_FILE } from "./names";
import { Observer } from "./observer";
import { planSteps } from "./plan";
import { State } from "./state";

/** Part of every resource's URN, and so of stored state. */
const PROJECT = "slipway";

async function openStack(task: EngineTask): Promise<Stack> {
  // The workspace has no program, because with one a CLI before 3.181 may not destroy.
  const workspace = await LocalWorkspace.create({
    workDir: process.cwd(),
    projectSettings: { name: PROJECT, runtime: "nodejs" },
    stackSettings: task.encryptionSalt
      ? { [task.stack]: { encryptionSalt: task.encryptionSalt } }
      : undefined,
    envVars: { PULUMI_CONFIG_PASSPHRASE: task.passphrase },
  });
  // A stack that has been used is only selected: if its state is lost, starting afresh would double every resource.
  const stack = await (task.encryptionSalt
    ? Stack.select(task.stack, workspace)
    : Stack.createOrSelect(task.stack, workspace));
  if (task.breakLock) await stack.cancel();
  return stack;
}

async function plan(
  stack: Stack,
  state: State,
  { goal }: EngineTask,
  observer: Observer,
): Promise<{ plan: Plan; binding: PlanBinding }> {
  const binding: PlanBinding = { stateDigest: state.digest };
  if (goal.kind === "deploy") {
    await stack.preview({ ...observer.options(), program: inlineProgram(goal.program), plan: PLAN_FILE });
    binding.savedPlan = await readFile(PLAN_FILE, "utf8");
  } else if (state.hasMoreThan(goal.keepTypes)) {
    await stack.previewDestroy({ ...observer.options(), target: state.allBut(goal.keepTypes) });
  }
  return {
    plan: { steps: planSteps(observer.steps, state.summary.resources), unrecorded: state.unrecorded },
    binding,
  };
}

async function apply(
  stack: Stack,
  state: State,
  { goal, binding }: EngineTask,
  observer: Observer,
): Promise<void> {
  // The plan named these, and the user confirmed it. Left in state, they would be reported for ever.
  if (state.unrecorded.length > 0) await stack.importStack(state.withoutUnrecorded());
  if (goal.kind === "deploy") {
    await writeFile(PLAN_FILE, binding?.savedPlan ?? "");
    await stack.up({
      ...observer.options(),
      program: inlineProgram(goal.program),
      plan: PLAN_FILE,
      showSecrets: false,
    });
  } else if (state.hasMoreThan(goal.keepTypes)) {
    await stack.destroy({ ...observer.options(), target: state.allBut(goal.keepTypes), showSecrets: false });
  }
}

export async function runTask(
  task: EngineTask,
  cancelled: AbortSignal,
  emit: (event: RunEvent) => void,
): Promise<EngineResult> {
  const observer = new Observer(cancelled, emit, task.binding !== undefined);
  const result: EngineResult = { outcome: "succeeded" };
  try {
    const stack = await openStack(task);
    const state = await State.read(stack);
    if (!task.binding) {
      result.stack = state.summary;
      result.planned = await plan(stack, state, task, observer);
      result.encryptionSalt = (await stack.workspace.stackSettings(task.stack)).encryptionSalt;
    } else if (task.binding.stateDigest !== state.digest) {
      // The engine would notice only on reaching the changed resource, with earlier ones already made.
      return { outcome: "failed", failure: { reason: "stateChanged", message: "" } };
    } else {
      try {
        await apply(stack, state, task, observer);
      } finally {
        result.stack = (await State.read(stack)).summary;
      }
    }
  } catch (error) {
    const failure = observer.failure(error);
    const cloudRefused = failure.code !== undefined;
    Object.assign(
      result,
      cancelled.aborted && !cloudRefused ? { outcome: "cancelled" } : { outcome: "failed", failure },
    );
  }
  observer.flush();
  return result;
}
