import type { Unwrap } from "@pulumi/pulumi";
import type { Catalog, Option } from "@/lib/clouds/types";
import type { Declaration, DeclarationOptions, Ref } from "@/lib/engine/program";
import type { Preparation } from "@/lib/engine/types";
import type { JsonObject } from "@/lib/platform/json";
import type { ArgsOf, Shape } from "@/lib/spec/shape";

export const CATEGORIES = ["network", "storage", "compute", "software"] as const;

export type Category = (typeof CATEGORIES)[number];

/** The ids that a resource with these inputs could have, as its provider writes them. The provider then reads each. */
export type Finder = (inputs: JsonObject, catalog: Catalog) => string[] | Promise<string[]>;

/** What Slipway knows of one of a provider's types. Its name, and what its deletion loses, are under `resourceTypes` in the messages. */
export interface ResourceType {
  type: string;
  category: Category;
  /** It holds users' work, so a destroy asks about it separately. It must depend on no other resource. */
  holdsData?: boolean;
  /** What its cloud's writer must do before the provider deletes it by itself. */
  preparation?: Preparation;
  /** For a recovery, when a creation was never recorded. */
  find: Finder;
  /** The provider tags it with a second call, so a recovery cannot count on the tag, and `find` must be strict. */
  taggedLater?: boolean;
  /** What every resource of the type gets. */
  options?: DeclarationOptions;
}

type WithRefs<T> = T extends string
  ? T | Ref
  : T extends (infer Item)[]
    ? WithRefs<Item>[]
    : T extends object
      ? { [K in keyof T]: WithRefs<T[K]> }
      : T;

/** A provider's input type as plain data, where any string may be another resource's output. */
type Inputs<Args> = WithRefs<Unwrap<Args>>;

/** Called, it declares one resource of the type. */
type Declare<Args> = ResourceType &
  ((name: string, inputs: Inputs<Args> & JsonObject, options?: DeclarationOptions) => Declaration);

export function resourceType<Args>(type: string, traits: Omit<ResourceType, "type">): Declare<Args> {
  const declare = (name: string, inputs: JsonObject, options?: DeclarationOptions): Declaration => ({
    type,
    name,
    inputs,
    options: { ...traits.options, ...options },
  });
  return Object.assign(declare, { type, ...traits });
}

export function listed(
  list: string,
  matches: (option: Option, inputs: JsonObject) => boolean,
  parent?: string,
): Finder {
  return async (inputs, catalog) =>
    (await catalog.list({ list, params: parent ? { [parent]: String(inputs[parent]) } : {} }))
      .filter((option) => matches(option, inputs))
      .map(({ value }) => value);
}

export function named(list: string, input: string, parent?: string): Finder {
  return listed(list, ({ label }, inputs) => label === inputs[input], parent);
}

/** `resourceType` for a provider whose inputs are typed by a table of shapes. */
export function resourceTypeIn<Shapes extends Record<string, Shape>>(): <Type extends keyof Shapes & string>(
  type: Type,
  traits: Omit<ResourceType, "type">,
) => Declare<ArgsOf<Shapes[Type]>> {
  return resourceType;
}
