import { omitBy } from "es-toolkit";
import type { JsonObject } from "@/lib/platform/json";
import type { Field } from "./field";
import { mapSecrets } from "./secrets";

/** A spec as it may leave its deployment: without secrets, and no longer marked as imported. */
export function shareable(fields: Record<string, Field>, spec: JsonObject): JsonObject {
  return omitBy(
    mapSecrets(fields, spec, () => undefined),
    (value, name) => value === undefined || name === "imported",
  );
}

/** The same, also without what names one particular thing, so that a second deployment can be made from it. */
export function reusable(fields: Record<string, Field>, spec: JsonObject): JsonObject {
  return omitBy(shareable(fields, spec), (_value, name) => Boolean(fields[name]?.unique));
}
