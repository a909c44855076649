import { decode, encode, isValid } from "js-base64";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { PlanValue, PropertyChange } from "@/lib/engine/types";

/** What is not text in base64, such as a compressed script or a provider's hash of one, stays as it is. */
function decoded(value: PlanValue | undefined): PlanValue | undefined {
  const text = typeof value === "string" && isValid(value) && decode(value);
  return text && encode(text) === value ? text : value;
}

/** Providers take scripts in base64, which nobody can review. */
export function withScriptsAsText<Resource extends { changes: PropertyChange[] }>(
  resources: Resource[],
  { fields }: Blueprint,
): Resource[] {
  const asText = (change: PropertyChange): PropertyChange =>
    fields[change.path]?.sentAsBase64
      ? { ...change, before: decoded(change.before), after: decoded(change.after) }
      : change;
  return resources.map((resource) => ({ ...resource, changes: resource.changes.map(asText) }));
}
