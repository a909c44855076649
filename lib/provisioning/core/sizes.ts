import { cloneDeep, pickBy } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import type { Blueprint, ScalableSize } from "@/lib/blueprints/blueprint";
import { isError } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import type { Reading } from "@/lib/spec/read";

/** By `sizeKey`. */
export type Sizes = Record<string, number>;

/** It names a queue and not its place in the list, which an edit can change. */
export function sizeKey({ path, of }: ScalableSize): string {
  return of ? `${of}/${path.split(".").at(-1)}` : path;
}

/** Those that the spec sets. */
export function sizesOf(blueprint: Blueprint, spec: JsonObject): Sizes {
  const sizes = blueprint
    .scalable(spec)
    .map((size) => [sizeKey(size), Number(get(spec, size.path))] as const);
  return Object.fromEntries(sizes.filter(([, size]) => size >= 0));
}

/** The sizes that an edit changes, as they were before it. */
export function changedSizes(blueprint: Blueprint, before: JsonObject | undefined, after: JsonObject): Sizes {
  const next = sizesOf(blueprint, after);
  const changed = Object.entries(sizesOf(blueprint, before ?? {})).filter(
    ([key, size]) => key in next && next[key] !== size,
  );
  return Object.fromEntries(changed);
}

/** The spec with those of the sizes that it has a place for. */
export function withSizes(blueprint: Blueprint, spec: JsonObject, sizes: Sizes): JsonObject {
  const next = cloneDeep(spec);
  for (const size of blueprint.scalable(spec))
    if (sizeKey(size) in sizes) set(next, size.path, sizes[sizeKey(size)]);
  return next;
}

/** The same, with what is wrong with it. A size that has no place is. */
export function scaled(blueprint: Blueprint, spec: JsonObject, sizes: Sizes): Reading {
  const known = blueprint.scalable(spec).map(sizeKey);
  const unknown = Object.keys(pickBy(sizes, (_size, key) => !known.includes(key)));
  const reading = blueprint.read(withSizes(blueprint, spec, sizes), spec);
  return {
    ...reading,
    issues: [...unknown.map((path) => ({ path, code: "unknownField" })), ...reading.issues.filter(isError)],
  };
}
