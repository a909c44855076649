import type { Unwrap } from "@pulumi/pulumi";
import type { Declaration, DeclarationOptions, Ref } from "@/lib/engine/program";
import type { JsonObject } from "@/lib/json";
import type { Target } from "../blueprint";
import type { ResourceType } from "./types";

type WithRefs<T> = T extends string
  ? T | Ref
  : T extends (infer Item)[]
    ? WithRefs<Item>[]
    : T extends object
      ? { [K in keyof T]: WithRefs<T[K]> }
      : T;

/** A provider's input type as plain data, where any string may be another resource's output. */
export type Inputs<Args> = WithRefs<Unwrap<Args>>;

export type Declare<Args> = (
  name: string,
  inputs: Inputs<Args> & JsonObject,
  options?: DeclarationOptions,
) => Declaration;

export function declarer<Args>(type: ResourceType, always: DeclarationOptions = {}): Declare<Args> {
  return (name, inputs, options) => ({ type, name, inputs, options: { ...always, ...options } });
}

export const OWNER_TAG = "slipway-deployment";

/** Put on everything that takes tags, so that a resource can be traced to its deployment. */
export function ownerTags(target: Target): Record<string, string> {
  return target.imported ? {} : { [OWNER_TAG]: target.id };
}

/** The user's own tags and the owner's, for a provider that takes a map. */
export function tagMap(target: Target, own: Record<string, string> = {}): Record<string, string> | undefined {
  const tags = { ...own, ...ownerTags(target) };
  return Object.keys(tags).length > 0 ? tags : undefined;
}

/** The same for a provider that takes rows. */
export function tagRows(
  target: Target,
  own: { key: string; value?: string }[] = [],
): { key: string; value: string }[] | undefined {
  const tags = tagMap(target, Object.fromEntries(own.map(({ key, value = "" }) => [key, value])));
  return tags && Object.entries(tags).map(([key, value]) => ({ key, value }));
}
