import { isEqual, omit, pick } from "es-toolkit";
import type { Program } from "@/lib/engine/program";
import { isSecret } from "@/lib/engine/secrets";
import type { State, StateResource } from "@/lib/engine/state";
import type { Drifted, EngineTask, PropertyChange } from "@/lib/engine/types";
import { type Json, leaves } from "@/lib/json";
import { inlineProgram } from "./inline-program";
import type { Observer } from "./observer";
import { planSteps } from "./plan";
import { openScratchStack, readState } from "./stacks";

/** To a provider, zero, false and the empty string are the same as unset. */
function isAlike(one: Json | undefined, other: Json | undefined): boolean {
  const set = (value: Json | undefined): object =>
    Object.fromEntries(leaves(value).filter(([, leaf]) => leaf));
  return isEqual(set(one), set(other));
}

/** An input that has changed in the cloud takes that value, so that a plan shows what it would overwrite. */
function settled(now: StateResource, before: StateResource | undefined, autoscaled: string[]): object {
  if (!before) return now;
  const outputs = { ...now.outputs, ...pick(before.outputs, autoscaled) };
  const moved = Object.keys(now.inputs).filter(
    (name) => !isSecret(outputs[name]) && !isAlike(outputs[name], before.outputs[name]),
  );
  return {
    ...now,
    outputs,
    inputs: { ...omit(now.inputs, moved), ...pick(outputs, moved), ...pick(before.inputs, autoscaled) },
  };
}

/** The state as the cloud has it now, apart from what autoscalers own. The stack's own state is not touched. */
export async function refreshed(task: EngineTask, state: State, observer: Observer): Promise<State> {
  if (state.summary.resources.length === 0) return state;
  const scratch = await openScratchStack(task, state.with(state.resources));
  await scratch.refresh({ ...observer.options({ quiet: true }), showSecrets: false });
  observer.steps.length = 0;
  const { resources } = await readState(scratch);
  const before = ({ urn, id }: StateResource): StateResource | undefined =>
    state.resources.find((one) => one.urn === urn && one.id === id);
  return state.with(
    resources.map((resource) => settled(resource, before(resource), task.autoscaled ?? [])),
    state.pending,
  );
}

/** What would have to change for the cloud to match the program again. */
export async function findDrift(
  task: EngineTask,
  state: State,
  program: Program,
  observer: Observer,
): Promise<Drifted[]> {
  const actual = await refreshed(task, state, observer);
  const scratch = await openScratchStack(task, actual);
  await scratch.preview({ ...observer.options({ quiet: true }), program: inlineProgram(program) });
  const isKnown = ({ after }: PropertyChange): boolean => !isEqual(after, { hidden: "unknown" });
  return (
    planSteps(observer.steps, [])
      // A resource that only refers to a missing one has not drifted itself.
      .map(({ name, type, action, changes }) => ({
        name,
        type,
        missing: action === "create",
        changes: action === "create" ? [] : changes.filter(isKnown),
        properties: actual.propertiesOf(name),
      }))
      .filter(({ missing, changes }) => missing || changes.length > 0)
  );
}
