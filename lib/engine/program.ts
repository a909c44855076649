import { isObject, type Json, type JsonObject } from "@/lib/platform/json";

// These two are part of every resource's URN or provider reference, and so of stored state.
export const PROJECT = "slipway";
export const PROVIDER_NAME = "cloud";

/** A reference stands for another resource's output, which is known only once that resource exists. */
export type Ref = { $ref: [resource: string, property: string] };

export interface DeclarationOptions {
  replaceOnChanges?: string[];
  deleteBeforeReplace?: boolean;
  ignoreChanges?: string[];
  /** Deleting the resource with this logical name deletes this one too. */
  deletedWith?: string;
  customTimeouts?: Partial<Record<"create" | "update" | "delete", `${number}m`>>;
  /** These inputs are encrypted in the state and masked in plans. */
  secretInputs?: string[];
}

export interface Declaration {
  type: string;
  /** The logical name is stored data, so another name means another resource. */
  name: string;
  inputs: JsonObject;
  options: DeclarationOptions;
}

export interface ProviderPackage {
  name: string;
  version: string;
  /** This names the SDK's npm package. Without one, resources are registered by their type token. */
  sdk?: string;
  pluginDownloadURL?: string;
}

/** A program is data, so that the child needs no blueprint code. Resources follow those that they refer to. */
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
