import { omitBy } from "es-toolkit";
import type { JsonObject } from "@/lib/platform/json";
import type { Field } from "./field";
import { mapSecrets } from "./secrets";

/** A spec that leaves its deployment must hold no secrets, and no longer counts as imported. */
export function shareable(fields: Record<string, Field>, spec: JsonObject): JsonObject {
  return omitBy(
    mapSecrets(fields, spec, () => undefined),
    (value, name) => value === undefined || name === "imported",
  );
}

/** Also drops the `unique` fields, so that a second deployment can be made from the spec. */
export function reusable(fields: Record<string, Field>, spec: JsonObject): JsonObject {
  return omitBy(shareable(fields, spec), (_value, name) => Boolean(fields[name]?.unique));
}
