import { cloneDeep, pick, pickBy, unionBy } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import type { Blueprint, ScalableSize } from "@/lib/blueprints/blueprint";
import { sizeKey } from "@/lib/blueprints/size-key";
import { isError } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import type { Reading } from "@/lib/spec/read";

/** By `sizeKey`. */
export type Sizes = Record<string, number>;

/** Those that people scale, and those that a budget holds down. */
export function changeableSizes(blueprint: Blueprint, spec: JsonObject): ScalableSize[] {
  return unionBy(
    blueprint.scalable(spec),
    blueprint.autoscalers(spec).flatMap(({ limits }) => limits),
    sizeKey,
  );
}

/** Those that the spec sets. */
export function sizesOf(blueprint: Blueprint, spec: JsonObject): Sizes {
  const sizes = changeableSizes(blueprint, spec).map(
    (size) => [sizeKey(size), Number(get(spec, size.path))] as const,
  );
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

/** Those of the sizes that the spec has a place for. An edit may have removed or renamed the queue or task of one. */
export function placedSizes(blueprint: Blueprint, spec: JsonObject, sizes: Sizes): Sizes {
  return pick(sizes, changeableSizes(blueprint, spec).map(sizeKey));
}

/** The spec with those of the sizes that it has a place for. */
export function withSizes(blueprint: Blueprint, spec: JsonObject, sizes: Sizes): JsonObject {
  const next = cloneDeep(spec);
  for (const size of changeableSizes(blueprint, spec)) {
    const value = sizes[sizeKey(size)];
    // A field that also takes an expression holds its number as text.
    if (value !== undefined)
      set(next, size.path, typeof get(spec, size.path) === "string" ? String(value) : value);
  }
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
