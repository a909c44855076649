import { isObject, type Json, type JsonObject } from "@/lib/platform/json";

// These two are part of every resource's URN or provider reference, and so of stored state.
export const PROJECT = "slipway";
export const PROVIDER_NAME = "cloud";

/** An output of another resource in the same program, known only once that exists. */
export type Ref = { $ref: [resource: string, property: string] };

export interface DeclarationOptions {
  replaceOnChanges?: string[];
  deleteBeforeReplace?: boolean;
  ignoreChanges?: string[];
  /** The logical name of the resource whose deletion takes this one with it. */
  deletedWith?: string;
  customTimeouts?: Partial<Record<"create" | "update" | "delete", `${number}m`>>;
  /** Inputs that are encrypted in state and masked in plans. */
  secretInputs?: string[];
}

export interface Declaration {
  type: string;
  /** The logical name. It is stored data: a different one is a different resource. */
  name: string;
  inputs: JsonObject;
  options: DeclarationOptions;
}

/** A Pulumi provider, at one version. */
export interface ProviderPackage {
  name: string;
  version: string;
  /** The npm package of its SDK, if Slipway has it. Without one, resources are registered by their type token. */
  sdk?: string;
  pluginDownloadURL?: string;
}

/** A Pulumi program as data, so that the process that runs it needs no blueprint code. Resources follow those they refer to. */
export interface Program {
  provider: { package: ProviderPackage; inputs: JsonObject };
  resources: Declaration[];
  outputs: JsonObject;
}

export function isRef(value: Json | undefined): value is Ref {
  return isObject(value) && Array.isArray(value.$ref);
}

/** Without its provider's SDK, a resource offers only its id. */
export function ref(resource: Declaration, property = "id"): Ref {
  return { $ref: [resource.name, property] };
}

/** Rebuilds a value with each reference replaced by what `resolve` gives for it. */
export function resolveRefs(
  value: Json | undefined,
  resolve: (resource: string, property: string) => unknown,
): unknown {
  if (Array.isArray(value)) return value.map((item) => resolveRefs(item, resolve));
  if (isRef(value)) return resolve(...value.$ref);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolveRefs(item, resolve)]));
}
