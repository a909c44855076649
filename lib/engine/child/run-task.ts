import { isEqual, sortBy } from "es-toolkit";
import { messageOf } from "@/lib/platform/errors";
import { openScratchStack, openStack, readState, writeState } from "../internals/stacks";
import { State } from "../internals/state";
import {
  type EngineResult,
  type EngineTask,
  type FailureReason,
  interrupted,
  type RunEvent,
  type StackSummary,
} from "../types";
import { completeImport, inspect, trialImport } from "./adopt";
import { apply, plan, type Prepare, withBroken } from "./change";
import { restoreUndeleted } from "./deletions";
import { Observer } from "./observer";
import { recover } from "./recover";
import { findDrift, refusedWithoutEffect } from "./refresh";

function fail(result: EngineResult, reason: FailureReason): void {
  Object.assign(result, { outcome: "failed", failure: { reason, message: "" } });
}

/** Fills in the result as it goes, so that what is known survives a failure. */
async function executeGoal(
  task: EngineTask,
  observer: Observer,
  prepare: Prepare,
  result: EngineResult,
): Promise<void> {
  const { goal, binding } = task;
  if (goal.kind === "inspect") return void (result.found = await inspect(task, goal, observer));
  const stack = await (task.copyOf
    ? openScratchStack(task, State.fromCheckpoint(task.copyOf))
    : openStack(task));
  let state = await readState(stack);
  if (goal.kind === "drift")
    return void (result.drifted = await findDrift(task, state, goal.program, observer));

  // Writing the state anew drops the providers' raw state, and mends what a killed CLI left half written beside it.
  if (state.holdsRawState || task.breakLock)
    await writeState(stack, state.with(state.resources, state.pending));
  if (task.breakLock) await stack.cancel();
  // The engine would notice a changed state only on reaching that resource, after making earlier ones.
  if (binding && binding.stateDigest !== state.digest) return fail(result, "stateChanged");
  const known = withBroken(state, task.known ?? []);
  const summaryOf = (one: State): StackSummary => ({ ...one.summary, resources: withBroken(one, known) });
  state = state.withPending(task.possiblyUnrecorded ?? []);
  if (!binding && (task.refresh || state.pending.length > 0)) {
    ({ state, recovered: result.recovered } = await recover(task, state, observer));
    await writeState(stack, state);
  }
  if (!binding) result.stack = summaryOf(state);
  if (goal.kind === "recover") return;

  if (goal.kind === "import") {
    const { scratch, plan, matches } = await trialImport(task, goal, observer);
    result.planned = { plan, binding: { stateDigest: state.digest } };
    if (!matches) return fail(result, "importDiffers");
    if (binding) result.stack = await completeImport(scratch, stack, goal, observer);
  } else if (!binding) {
    result.planned = await plan({ task, stack, state, known }, goal, observer);
  } else {
    // Until the state has been read again, nobody knows what exists.
    result.unsettled = true;
    await apply({ task, stack, state, known }, goal, binding, observer, prepare).finally(async () => {
      const written = await readState(stack);
      const left = await restoreUndeleted(task, state, written, observer);
      if (left !== written) await writeState(stack, left);
      result.stack = summaryOf(left);
      result.unsettled = left.pending.length > 0;
      // The engine writes its resources in the order in which they answered.
      const [before, after] = [known, result.stack.resources].map((resources) =>
        sortBy(resources, ["name", "id"]),
      );
      result.untouched = !result.unsettled && !observer.changedAnything && isEqual(before, after);
      if (!result.untouched && !result.unsettled && isEqual(before, after))
        result.withoutEffect = await refusedWithoutEffect(task, state, observer);
    });
  }
}

export async function runTask(
  task: EngineTask,
  cancelled: AbortSignal,
  emit: (event: RunEvent) => void,
  prepare: Prepare,
): Promise<EngineResult> {
  const applying = task.binding !== undefined && task.goal.kind !== "import";
  const observer = new Observer(cancelled, emit, applying, task.parts);
  const result: EngineResult = { outcome: "succeeded" };
  try {
    await executeGoal(task, observer, prepare, result);
  } catch (error) {
    const failure = observer.failure(error);
    // After a cancel, the engine also reports an error for each resource that it never came to.
    const stepFailed = failure.code !== undefined || observer.stepFailed;
    if (/Command was killed with SIG(?!INT)/.test(messageOf(error)))
      Object.assign(result, interrupted("The Pulumi CLI was killed."));
    else if (cancelled.aborted && !stepFailed) result.outcome = "cancelled";
    else Object.assign(result, { outcome: "failed", failure });
  }
  observer.flush();
  return result;
}
