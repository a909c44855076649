import { difference, intersection, mapValues, omit, pick, union } from "es-toolkit";
import { omit as omitPaths } from "es-toolkit/compat";
import { type JsonObject, objectOrEmpty } from "@/lib/platform/json";
import type { Program } from "../program";
import { isCloudResource, nameOf } from "./names";
import { decrypterOf, type StackKey } from "./stack-key";
import type { State } from "./state";
import type { StateResource } from "./state-format";
import { isSecret, onlyAdds, withOpenedSecrets, withoutSecrets } from "./values";

// This file makes changes to the engine's resource records that no command of the CLI can make.

/** An ACK cluster is read with its admin certificate in this output, which the provider does not mark as secret. */
export const CERTIFICATE_OUTPUT = "certificateAuthority";

/** Blanks the certificates but keeps their map, which the provider needs. The slow key is derived only if needed. */
export async function withoutCertificates(state: State, key: StackKey): Promise<State> {
  if (!state.resources.some(({ outputs }) => outputs[CERTIFICATE_OUTPUT])) return state;
  const decrypt = await decrypterOf(key);
  const blanks = state.resources.map(({ urn, outputs }): [string, JsonObject] => {
    const opened = withoutSecrets(withOpenedSecrets(pick(outputs, [CERTIFICATE_OUTPUT]), decrypt), []);
    return [urn, mapValues(opened, (parts) => mapValues(objectOrEmpty(parts), () => ""))];
  });
  return withOutputs(state, new Map(blanks));
}

/** Turns resources that were only read into the program's own. What the cloud never reports is taken as declared. */
export function asOwnedBy(state: State, program: Program): State {
  return state.map((resource) => {
    const declared =
      isCloudResource(resource.urn) &&
      program.resources.find(({ name }) => name === nameOf(resource.urn).name);
    if (!declared) return resource;
    const given = Object.keys(declared.inputs).filter((name) => declared.inputs[name] !== undefined);
    const assumed = pick(declared.inputs, intersection(given, declared.options.ignoreChanges ?? []));
    const outputs = { ...resource.outputs, ...assumed };
    return {
      ...resource,
      external: false,
      outputs,
      inputs: pick(outputs, given),
      additionalSecretOutputs: declared.options.secretInputs,
    };
  });
}

export function withOutputs(state: State, more: Map<string, JsonObject>): State {
  return state.map((one) => ({ ...one, outputs: { ...one.outputs, ...more.get(one.urn) } }));
}

/** The engine wants a replacement listed before the resource that it replaces, and that one marked for deletion. */
export function withAdopted(resources: StateResource[], adopted: StateResource): StateResource[] {
  const position = resources.findIndex(({ urn }) => urn === adopted.urn);
  const others = resources.map((resource) =>
    resource.urn === adopted.urn ? { ...resource, delete: true } : resource,
  );
  return others.toSpliced(position < 0 ? others.length : position, 0, adopted);
}

/** The engine refuses a state in which a resource refers to one that is not there. */
function withoutDanglingReferences(resources: StateResource[]): StateResource[] {
  const exists = (urn: string): boolean => resources.some((resource) => resource.urn === urn);
  return resources.map(({ dependencies, propertyDependencies, deletedWith, ...resource }) => ({
    ...resource,
    dependencies: dependencies?.filter(exists),
    propertyDependencies: mapValues(propertyDependencies ?? {}, (urns) => urns?.filter(exists) ?? []),
    deletedWith: deletedWith && exists(deletedWith) ? deletedWith : undefined,
  }));
}

export function withoutResources(state: State, dropped: StateResource[]): State {
  return state.with(withoutDanglingReferences(difference(state.resources, dropped)));
}

/** An earlier record takes the place of one that awaits its replacement, or else goes last. */
export function withRestored(state: State, restored: StateResource[]): State {
  const inPlace = state.resources.map(
    (resource) => restored.find(({ urn }) => urn === resource.urn) ?? resource,
  );
  return state.with(withoutDanglingReferences(union(inPlace, restored)), state.pending);
}

/**
 * A saved plan expects a step for each of its deletions, so these stay in the state for the engine to drop. A mark
 * that a stopped run has left on another resource is taken off.
 */
export function withoutDeleteCall(state: State, spared: StateResource[]): State {
  if (state.resources.every((resource) => Boolean(resource.retainOnDelete) === spared.includes(resource)))
    return state;
  return state.map((resource) => ({ ...resource, retainOnDelete: spared.includes(resource) || undefined }));
}

/**
 * An input that has changed in the cloud takes that value, so that a plan shows what it would overwrite. The others
 * stay as declared, so that a plan can still tell what the provider misreads. A new member of a block is no change,
 * because it may be the cloud's default.
 */
export function withCloudValues(
  now: StateResource,
  before: StateResource | undefined,
  cloudOwned: string[],
): object {
  if (!before) return now;
  const outputs = { ...now.outputs, ...pick(before.outputs, cloudOwned) };
  const moved = Object.keys(before.inputs).filter(
    (name) => !isSecret(outputs[name]) && !onlyAdds(before.outputs[name], outputs[name]),
  );
  return {
    ...now,
    outputs,
    inputs: { ...omit(before.inputs, moved), ...pick(outputs, moved), ...pick(before.inputs, cloudOwned) },
  };
}

/** Takes back what the provider read for some inputs, by URN, so that it compares the program with what was declared. */
export function asDeclared(state: State, names: Map<string, string[]>): State {
  return state.map((resource) => {
    const own = names.get(resource.urn) ?? [];
    return { ...resource, outputs: { ...omitPaths(resource.outputs, own), ...pick(resource.inputs, own) } };
  }, state.pending);
}
