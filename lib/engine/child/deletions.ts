import type { StepEventMetadata } from "@pulumi/pulumi/automation/index.js";
import { withoutDeleteCall } from "@/lib/engine/internals/records";
import type { State } from "@/lib/engine/internals/state";
import type { StateResource } from "@/lib/engine/internals/state-format";
import { nameOf } from "@/lib/engine/internals/names";
import type { EngineTask } from "@/lib/engine/types";
import type { Observer } from "./observer";
import { readCloud } from "./refresh";

// Some providers fail, or wait until they time out, when they are told to delete what is already gone.

/** The ids of what the steps of a preview delete, for good or to replace it. */
export function deletedIds(steps: StepEventMetadata[]): string[] {
  return steps.flatMap(({ op, old }) => ((op === "delete" || op === "delete-replaced") && old?.id) || []);
}

/** Those of the resources that the cloud no longer has. If it cannot be asked, they are all taken to exist. */
export async function goneAmong(
  task: EngineTask,
  state: State,
  resources: StateResource[],
  observer: Observer,
): Promise<StateResource[]> {
  if (resources.length === 0) return [];
  const left = await readCloud(task, state, observer.silent(), resources).catch(() => resources);
  return resources.filter(({ urn, id }) => !left.some((one) => one.urn === urn && one.id === id));
}

/**
 * The state in which the engine drops some of `ids` without a call to their provider: what is gone, and what goes with
 * another resource. The engine's own `deletedWith` covers no replacement, and an older state lacks it.
 */
export async function skipNeedlessDeletes(
  task: EngineTask,
  state: State,
  ids: string[],
  observer: Observer,
): Promise<State> {
  const doomed = state.resources.filter(({ id }) => ids.includes(id));
  const gone = await goneAmong(task, state, doomed, observer);
  for (const { urn, id } of gone) observer.log(`${nameOf(urn).name} (${id}) is already gone.`);
  const parts = doomed.filter(({ id }) => task.parts?.includes(id));
  return withoutDeleteCall(state, [...gone, ...parts]);
}
