import { isEqual } from "es-toolkit";
import { get } from "es-toolkit/compat";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { invalid } from "@/lib/platform/errors";
import { isError } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";

/** A script cannot see that a field is hidden, so its value is refused, unless it only came along from `base`. */
export function requireApplicable(
  blueprint: Blueprint,
  spec: JsonObject,
  base: JsonObject,
  running?: JsonObject,
): void {
  const { dropped, issues } = blueprint.read(spec, running);
  // A wrong value hides the fields that depend on it, and the plan names that one.
  if (issues.some(isError)) return;
  const asked = dropped.filter((path) => !isEqual(get(spec, path), get(base, path)));
  if (asked.length > 0) throw invalid(asked.map((path) => ({ path, code: "doesNotApply" })));
}
