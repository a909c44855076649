import { get } from "es-toolkit/compat";
import * as z from "zod";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { JsonObject } from "@/lib/platform/json";
import { sizeKey } from "./weekly";

export const Until = z.iso
  .datetime({ offset: true })
  .refine((time) => Date.parse(time) > Date.now(), "inThePast")
  .describe("When the sizes that this changes go back by themselves");

export interface ScaleBack {
  /** By `sizeKey`. */
  sizes: Record<string, number>;
  setBy: string;
}

function sizesOf(blueprint: Blueprint, spec: JsonObject): Record<string, number> {
  return Object.fromEntries(
    blueprint.scalable(spec).map((size) => [sizeKey(size), Number(get(spec, size.path))]),
  );
}

/** The sizes that an edit changes, as they were before it. */
export function changedSizes(
  blueprint: Blueprint,
  before: JsonObject | undefined,
  after: JsonObject,
): Record<string, number> {
  const next = sizesOf(blueprint, after);
  return Object.fromEntries(
    Object.entries(sizesOf(blueprint, before ?? {})).filter(
      ([key, size]) => size >= 0 && key in next && next[key] !== size,
    ),
  );
}
