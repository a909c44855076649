import { cloneDeep, pick, pickBy, unionBy } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import type { Blueprint, ScalableSize } from "@/lib/blueprints/blueprint";
import { sizeKey } from "@/lib/blueprints/size-key";
import { isError } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import type { Reading } from "@/lib/spec/read";

/** The keys come from `sizeKey`. */
export type Sizes = Record<string, number>;

/** Lists the sizes that people scale, and those that a budget can lower. */
export function changeableSizes(blueprint: Blueprint, spec: JsonObject): ScalableSize[] {
  return unionBy(
    blueprint.scalable(spec),
    blueprint.autoscalers(spec).flatMap(({ limits }) => limits),
    sizeKey,
  );
}

/** Gives the changeable sizes that the spec sets. */
export function sizesOf(blueprint: Blueprint, spec: JsonObject): Sizes {
  const sizes = changeableSizes(blueprint, spec).map(
    (size) => [sizeKey(size), Number(get(spec, size.path))] as const,
  );
  return Object.fromEntries(sizes.filter(([, size]) => size >= 0));
}

/** Gives the sizes that an edit changes, as they were before it. */
export function changedSizes(blueprint: Blueprint, before: JsonObject | undefined, after: JsonObject): Sizes {
  const next = sizesOf(blueprint, after);
  const changed = Object.entries(sizesOf(blueprint, before ?? {})).filter(
    ([key, size]) => key in next && next[key] !== size,
  );
  return Object.fromEntries(changed);
}

/** Keeps the sizes that the spec has a place for, since an edit may have removed or renamed a queue or task. */
export function placedSizes(blueprint: Blueprint, spec: JsonObject, sizes: Sizes): Sizes {
  return pick(sizes, changeableSizes(blueprint, spec).map(sizeKey));
}

/** Sizes that the spec has no place for are ignored. */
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

/** Reads the spec at these sizes. A size that has no place in it is an error. */
export function scaled(blueprint: Blueprint, spec: JsonObject, sizes: Sizes): Reading {
  const known = blueprint.scalable(spec).map(sizeKey);
  const unknown = Object.keys(pickBy(sizes, (_size, key) => !known.includes(key)));
  const reading = blueprint.read(withSizes(blueprint, spec, sizes), spec);
  return {
    ...reading,
    issues: [...unknown.map((path) => ({ path, code: "unknownField" })), ...reading.issues.filter(isError)],
  };
}
