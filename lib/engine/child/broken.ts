import { nameOf } from "../internals/names";
import type { State } from "../internals/state";
import type { Program } from "../program";
import type { ResourceRecord } from "../types";

// Left to itself, the engine would send a half-made resource an empty update and call it healthy.

/** Lists the state's resources, and marks those that were known to be broken or have failed since. */
export function withBroken(state: State, known: ResourceRecord[]): ResourceRecord[] {
  const ids = state.brokenIds(known);
  return state.summary.resources.map((record) =>
    ids.includes(record.id) ? { ...record, broken: true } : record,
  );
}

/** Makes the engine replace each broken resource. It is deleted first, so that two are never billed. */
export function replacingBroken(
  program: Program,
  state: State,
  known: ResourceRecord[],
): { program: Program; replace: string[] } {
  const ids = state.brokenIds(known);
  const deleted = state.resources.filter(({ id, urn, outputs, pendingReplacement }) => {
    const declared = program.resources.find(({ name }) => name === nameOf(urn).name);
    // The cloud deletes nothing that is protected, so a run that lifts the protection does only that.
    const unprotecting = outputs.deletionProtection && !declared?.inputs.deletionProtection;
    return ids.includes(id) && declared && !unprotecting && !pendingReplacement;
  });
  const resources = program.resources.map((resource) =>
    deleted.some(({ urn }) => nameOf(urn).name === resource.name)
      ? { ...resource, options: { ...resource.options, deleteBeforeReplace: true } }
      : resource,
  );
  return { program: { ...program, resources }, replace: deleted.map(({ urn }) => urn) };
}
