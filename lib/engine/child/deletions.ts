import type { StepEventMetadata } from "@pulumi/pulumi/automation/index.js";
import { difference, noop } from "es-toolkit";
import { nameOf } from "../internals/names";
import { withoutDeleteCall, withRestored } from "../internals/records";
import type { State } from "../internals/state";
import type { StateResource } from "../internals/state-format";
import type { EngineTask } from "../types";
import { Observer } from "./observer";
import { readCloud } from "./refresh";

// Some providers fail, or wait until they time out, when they are told to delete what is already gone.

/** Lists the ids that a preview deletes, for good or for a replacement. */
export function deletedIds(steps: StepEventMetadata[]): string[] {
  return steps.flatMap(({ op, old }) => ((op === "delete" || op === "delete-replaced") && old?.id) || []);
}

/** Picks the resources that the cloud no longer has. If it cannot be asked, all are taken to exist. */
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
 * Marks what is gone, or goes with another resource, so that the engine drops it without calling its provider. The
 * engine's own `deletedWith` covers no replacement, and an older state lacks it.
 */
export async function skipNeedlessDeletes(
  task: EngineTask,
  state: State,
  ids: string[],
  observer: Observer,
): Promise<State> {
  const deleted = state.resources.filter(({ id }) => ids.includes(id));
  const gone = await goneAmong(task, state, deleted, observer);
  for (const { urn, id } of gone) observer.log(`${nameOf(urn).name} (${id}) is already gone.`);
  const parts = deleted.filter(({ id }) => task.parts?.includes(id));
  return withoutDeleteCall(state, [...gone, ...parts]);
}

// The engine drops a `deletedWith` resource from state before it deletes the resource that is named there.
// If that deletion fails or is cancelled, both still exist.

function existingIn({ resources }: State): StateResource[] {
  return resources.filter(({ pendingReplacement }) => !pendingReplacement);
}

/** Puts the dropped resources back into the state, unless the cloud says that they are gone. */
export async function restoreUndeleted(
  task: EngineTask,
  before: State,
  after: State,
  observer: Observer,
): Promise<State> {
  const remaining = existingIn(after);
  const survivingUrns = existingIn(before)
    .filter(({ id }) => task.binding?.deletes?.includes(id) && remaining.some((one) => one.id === id))
    .map(({ urn }) => urn);
  const dropped = existingIn(before).filter(
    ({ urn, deletedWith = "" }) =>
      survivingUrns.includes(deletedWith) && !remaining.some((one) => one.urn === urn),
  );
  // A cancelled run must ask the cloud too.
  const uncancelled = new Observer(new AbortController().signal, noop, false);
  const undeleted = difference(dropped, await goneAmong(task, before, dropped, uncancelled));
  for (const { urn, id, deletedWith = "" } of undeleted)
    observer.log(
      `${nameOf(urn).name} (${id}) stays recorded, because ${nameOf(deletedWith).name} was not deleted.`,
    );
  return undeleted.length > 0 ? withRestored(after, undeleted) : after;
}
