import { get } from "es-toolkit/compat";
import { joinPath } from "@/lib/platform/issues";
import { type JsonObject, objectOrEmpty } from "@/lib/platform/json";
import { fieldAt, parentOf } from "@/lib/spec/paths";
import { type Reading, scopeInside } from "@/lib/spec/read";
import type { Blueprint } from "../blueprint";

/**
 * Lists the given values that are hidden for good. A value that is hidden only because another is unknown or
 * invalid may still apply, so a proxy records which values each condition reads.
 */
export function inapplicableIn(
  { fields }: Blueprint,
  given: JsonObject,
  { values, dropped }: Reading,
): string[] {
  const settled = new Set<string>();
  for (const path of dropped) {
    let open = false;
    const watched = (clean: JsonObject, at: string): JsonObject =>
      new Proxy(clean, {
        get(_clean, key: string) {
          const other = joinPath(at, key);
          open ||= clean[key] === undefined && get(given, other) !== undefined && !settled.has(other);
          return clean[key];
        },
      });
    const parent = parentOf(path);
    const control = fieldAt(fields, parent)?.control;
    const siblings =
      control?.kind === "group"
        ? scopeInside(control.fields, objectOrEmpty(get(given, parent)), values).siblings
        : values;
    fieldAt(fields, path)?.when?.({ spec: watched(values, ""), siblings: watched(siblings, parent) });
    if (!open) settled.add(path);
  }
  return [...settled];
}
