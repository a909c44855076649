import type { Unwrap } from "@pulumi/pulumi";
import type { Catalog, Option } from "@/lib/clouds/types";
import type { Declaration, DeclarationOptions, Ref } from "@/lib/engine/program";
import type { Preparation } from "@/lib/engine/types";
import type { JsonObject } from "@/lib/platform/json";
import type { ArgsOf, Shape } from "@/lib/spec/shape";

export const CATEGORIES = ["network", "storage", "compute", "software"] as const;

export type Category = (typeof CATEGORIES)[number];

/** Lists the ids that a resource with these inputs could have, in the provider's form, for it to read. */
export type Finder = (inputs: JsonObject, catalog: Catalog) => string[] | Promise<string[]>;

/** Describes a provider's type. Its name and what its deletion loses are in the `resourceTypes` messages. */
export interface ResourceType {
  type: string;
  category: Category;
  /** The resource holds users' data, so a destroy asks about it. It must depend on no other resource. */
  holdsData?: boolean;
  /** The cloud's writer must do this before the provider deletes the resource without its parent. */
  preparation?: Preparation;
  /** A recovery uses this to find a resource whose creation was never recorded. */
  find: Finder;
  /** The provider tags the resource in a second call, so the tag may be missing and `find` must be strict. */
  taggedLater?: boolean;
  /** Every resource of the type gets these options. */
  options?: DeclarationOptions;
}

type WithRefs<T> = T extends string
  ? T | Ref
  : T extends (infer Item)[]
    ? WithRefs<Item>[]
    : T extends object
      ? { [K in keyof T]: WithRefs<T[K]> }
      : T;

/** Inputs are plain data, in which any string may be another resource's output. */
type Inputs<Args> = WithRefs<Unwrap<Args>>;

/** Calling a resource type declares one resource of it. */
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

/** Gives a `resourceType` whose inputs are typed by a provider's table of shapes. */
export function resourceTypeIn<Shapes extends Record<string, Shape>>(): <Type extends keyof Shapes & string>(
  type: Type,
  traits: Omit<ResourceType, "type">,
) => Declare<ArgsOf<Shapes[Type]>> {
  return resourceType;
}
