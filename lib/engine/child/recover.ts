import { type JsonObject, leaves } from "@/lib/platform/json";
import { isCloudResource, nameOf } from "../internals/names";
import { withAdopted } from "../internals/records";
import type { State } from "../internals/state";
import type { PendingOperation, StateResource } from "../internals/state-format";
import type { EngineTask, Recovered } from "../types";
import type { Observer } from "./observer";
import { refreshed } from "./refresh";

// Each id that an unrecorded resource might have is put in state under a name of its own, and a refresh keeps those that exist.

function candidateUrn(urn: string, id: string): string {
  return `${urn}~${id.replaceAll(":", "_")}`;
}

/** Names are not unique, so a candidate must also match by its owner tag and by the ids that it refers to. */
function isOurs({ outputs }: StateResource, { urn, inputs }: StateResource, task: EngineTask): boolean {
  const ownerTagIn = (properties: JsonObject): string | undefined =>
    leaves(properties).find(([, value]) => value === task.stack)?.[0];
  const tag = ownerTagIn(inputs);
  const awaitsTag = task.candidates?.[urn]?.mayBeUntagged && !leaves(outputs).some(([path]) => path === tag);
  return (
    Boolean(!tag || ownerTagIn(outputs) || awaitsTag) &&
    Object.entries(inputs).every(
      ([name, value]) => !name.endsWith("Id") || !value || !outputs[name] || outputs[name] === value,
    )
  );
}

/** Settles every pending operation by asking the cloud. One with several matches stays pending. */
export async function recover(
  task: EngineTask,
  state: State,
  observer: Observer,
): Promise<{ state: State; recovered: Recovered[] }> {
  const pending = state.pending.filter(({ resource }) => isCloudResource(resource.urn));
  const candidatesOf = ({ resource }: PendingOperation): StateResource[] =>
    (task.candidates?.[resource.urn]?.ids ?? []).map((id) => ({
      ...resource,
      id,
      urn: candidateUrn(resource.urn, id),
      outputs: resource.inputs,
    }));
  const candidates = pending.flatMap(candidatesOf);
  const actual = (await refreshed(task, state.with([...state.resources, ...candidates]), observer)).resources;

  let resources = actual.filter(({ urn }) => !candidates.some((candidate) => candidate.urn === urn));
  const unsettled: PendingOperation[] = [];
  const recovered = pending.map((operation): Recovered => {
    const { resource, type } = operation;
    const about = { ...nameOf(resource.urn), operation: type };
    if (type !== "creating")
      return {
        ...about,
        ids: [resource.id],
        outcome: resources.some(({ id }) => id === resource.id) ? "read" : "gone",
      };
    const matches = actual.filter(
      (one) => candidatesOf(operation).some(({ urn }) => urn === one.urn) && isOurs(one, resource, task),
    );
    const [match, second] = matches;
    if (second) unsettled.push(operation);
    else if (match)
      resources = withAdopted(resources, { ...match, urn: resource.urn, inputs: resource.inputs });
    return {
      ...about,
      ids: matches.map(({ id }) => id),
      outcome: second ? "ambiguous" : match ? "adopted" : "neverMade",
    };
  });
  return { state: state.with(resources, unsettled), recovered };
}
