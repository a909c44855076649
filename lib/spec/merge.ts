import { isEqual } from "es-toolkit";
import { AppError } from "@/lib/platform/errors";
import { type Issue, joinPath } from "@/lib/platform/issues";
import { isObject, type Json, type JsonObject, objectOrEmpty } from "@/lib/platform/json";

/** Carries what has changed from `base` to `theirs` into `mine`. Where both changed one value differently, it refuses. */
export function mergeEdits(base: JsonObject, mine: JsonObject, theirs: JsonObject): JsonObject {
  const issues: Issue[] = [];
  function merge(
    old: Json | undefined,
    own: Json | undefined,
    other: Json | undefined,
    path: string,
  ): Json | undefined {
    if (isEqual(own, old)) return other;
    if (isEqual(other, old) || isEqual(other, own)) return own;
    // A list is one value, since its rows can have moved.
    if (isObject(old) && isObject(own) && isObject(other)) {
      const entries = Object.keys({ ...own, ...other }).map((key) => [
        key,
        merge(old[key], own[key], other[key], joinPath(path, key)),
      ]);
      return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    }
    issues.push({ path, code: "changedMeanwhile" });
    return own;
  }
  const merged = objectOrEmpty(merge(base, mine, theirs, ""));
  if (issues.length > 0) throw new AppError("editConflict", { issues });
  return merged;
}
