import { difference, isEqual } from "es-toolkit";
import { withCloudValues, withoutResources } from "@/lib/engine/internals/records";
import { openScratchStack, readState } from "@/lib/engine/internals/stacks";
import type { State } from "@/lib/engine/internals/state";
import type { Program } from "@/lib/engine/program";
import type { Drifted, EngineTask, PropertyChange } from "@/lib/engine/types";
import type { StateResource } from "../internals/state-format";
import { saysGone } from "./gone";
import type { Observer } from "./observer";
import { planSteps } from "./plan";
import { preview } from "./preview";

/** The state's resources, with `only` or all of them read again, and without those that are gone. */
export async function readCloud(
  task: EngineTask,
  state: State,
  observer: Observer,
  only?: StateResource[],
): Promise<StateResource[]> {
  const scratch = await openScratchStack(task, state.with(state.resources));
  const target = only?.map(({ urn }) => urn);
  try {
    await scratch.refresh({ ...observer.options({ quiet: true }), target, showSecrets: false });
    return (await readState(scratch)).resources;
  } catch (error) {
    // Some providers fail to read what is gone, where others drop it.
    const gone = state.resources.filter((one) => observer.dismiss(one.urn, (text) => saysGone(one, text)));
    if (gone.length === 0) throw error;
    const rest = withoutResources(state, gone);
    const unread = only && difference(only, gone);
    return unread?.length === 0 ? rest.resources : readCloud(task, rest, observer, unread);
  }
}

/** The state as the cloud has it now, apart from what autoscalers own. The stack's own state is not touched. */
export async function refreshed(task: EngineTask, state: State, observer: Observer): Promise<State> {
  if (state.summary.resources.length === 0) return state;
  const resources = await readCloud(task, state, observer);
  const before = ({ urn, id }: StateResource): StateResource | undefined =>
    state.resources.find((one) => one.urn === urn && one.id === id);
  return state.with(
    resources.map((resource) => withCloudValues(resource, before(resource), task.cloudOwned ?? [])),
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
  const { steps } = await preview(
    scratch,
    actual,
    { program, cloudOwned: task.cloudOwned, quiet: true },
    observer,
  );
  const isKnown = ({ after }: PropertyChange): boolean => !isEqual(after, { hidden: "unknown" });
  return (
    planSteps(steps, [])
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
