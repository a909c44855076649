import { isEqual } from "es-toolkit";
import { get } from "es-toolkit/compat";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { invalid } from "@/lib/platform/errors";
import { isError } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { initialValues } from "@/lib/spec/read";

/** Refuses a value for a hidden field, since a script cannot see that it is hidden. Inherited values pass. */
export function requireApplicable(
  blueprint: Blueprint,
  spec: JsonObject,
  base: JsonObject,
  running?: JsonObject,
): void {
  const { dropped, issues } = blueprint.read(spec, running);
  // A wrong value hides the fields that depend on it, and the plan names that one.
  if (issues.some(isError)) return;
  const sources = [base, initialValues(blueprint.fields), ...Object.values(blueprint.presets)];
  const asked = dropped.filter((path) => !sources.some((one) => isEqual(get(spec, path), get(one, path))));
  if (asked.length > 0) throw invalid(asked.map((path) => ({ path, code: "doesNotApply" })));
}
