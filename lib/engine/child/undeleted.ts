import { difference, noop } from "es-toolkit";
import { nameOf } from "@/lib/engine/internals/names";
import { withRestored } from "@/lib/engine/internals/records";
import type { State } from "@/lib/engine/internals/state";
import type { StateResource } from "@/lib/engine/internals/state-format";
import type { EngineTask } from "@/lib/engine/types";
import { goneAmong } from "./deletions";
import { Observer } from "./observer";

// The engine drops a `deletedWith` resource from state before it deletes the resource that is named there.
// If that deletion fails or is cancelled, both still exist.

function existingIn({ resources }: State): StateResource[] {
  return resources.filter(({ pendingReplacement }) => !pendingReplacement);
}

/** The state after an apply, with the dropped resources put back unless the cloud says that they are gone. */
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
