import { readFile, writeFile } from "node:fs/promises";
import type { Stack } from "@pulumi/pulumi/automation/index.js";
import type { EngineResult, EngineTask, Goal, Plan, PlanBinding, RunEvent } from "../types";
import { completeImport, inspect, rehearseImport } from "./adopt";
import { inlineProgram } from "./inline-program";
import { PLAN_FILE } from "./names";
import { Observer } from "./observer";
import { planSteps } from "./plan";
import { openStack } from "./stacks";
import { State } from "./state";

type Change = Extract<Goal, { kind: "deploy" | "destroy" }>;

async function plan(
  stack: Stack,
  state: State,
  goal: Change,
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
  goal: Change,
  binding: PlanBinding,
  observer: Observer,
): Promise<void> {
  // The plan named these, and the user confirmed it. Left in state, they would be reported for ever.
  if (state.unrecorded.length > 0) await stack.importStack(state.withoutUnrecorded());
  if (goal.kind === "deploy") {
    await writeFile(PLAN_FILE, binding.savedPlan ?? "");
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

/** Fills in the result as it goes, so that what is known survives a failure. */
async function pursue(task: EngineTask, observer: Observer, result: EngineResult): Promise<void> {
  const { goal, binding } = task;
  if (goal.kind === "inspect") return void (result.found = await inspect(task, goal, observer));
  const stack = await openStack(task);
  if (goal.kind === "export")
    return void (result.exported = (await State.readOpened(stack)).withoutSecrets(task.secrets));

  const state = await State.read(stack);

  if (!binding) {
    result.stack = state.summary;
    result.encryptionSalt =
      state.encryptionSalt ?? (await stack.workspace.stackSettings(task.stack)).encryptionSalt;
  } else if (binding.stateDigest !== state.digest) {
    // The engine would notice only on reaching the changed resource, with earlier ones already made.
    return void Object.assign(result, {
      outcome: "failed",
      failure: { reason: "stateChanged", message: "" },
    });
  }

  if (goal.kind === "import") {
    const { scratch, plan, matches } = await rehearseImport(
      { ...task, encryptionSalt: task.encryptionSalt ?? result.encryptionSalt },
      goal,
      observer,
    );
    result.planned = { plan, binding: { stateDigest: state.digest } };
    if (!matches)
      return void Object.assign(result, {
        outcome: "failed",
        failure: { reason: "importDiffers", message: "" },
      });
    if (!binding) return;
    await completeImport(scratch, stack, goal, observer);
    result.stack = (await State.read(stack)).summary;
  } else if (!binding) {
    result.planned = await plan(stack, state, goal, observer);
  } else {
    await apply(stack, state, goal, binding, observer).finally(
      async () => (result.stack = (await State.read(stack)).summary),
    );
  }
}

export async function runTask(
  task: EngineTask,
  cancelled: AbortSignal,
  emit: (event: RunEvent) => void,
): Promise<EngineResult> {
  const observer = new Observer(cancelled, emit, task.binding !== undefined && task.goal.kind !== "import");
  const result: EngineResult = { outcome: "succeeded" };
  try {
    await pursue(task, observer, result);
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
