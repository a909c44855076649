import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { PlanValue, PropertyChange } from "@/lib/engine/types";
import { decodeScript } from "@/lib/spec/script-text";

/** What is not text in base64, such as a compressed script or a provider's hash of one, stays as it is. */
function decoded(value: PlanValue | undefined): PlanValue | undefined {
  return (typeof value === "string" && decodeScript(value)) || value;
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
