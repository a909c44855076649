import { isEqual, union } from "es-toolkit";
import type { JsonObject } from "@/lib/platform/json";

/** Lists the top-level fields whose values differ between two specs. */
export function changedFields(one: JsonObject, other: JsonObject): string[] {
  return union(Object.keys(one), Object.keys(other)).filter((name) => !isEqual(one[name], other[name]));
}
