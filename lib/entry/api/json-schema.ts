import { mapValues, pickBy } from "es-toolkit";
import * as z from "zod";
import type { Field } from "@/lib/spec/field";

export function jsonSchemaOf(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return rest;
}

/** A field is required only if it always applies and neither a default nor the account can fill it. */
export function objectSchema(fields: Record<string, Field>): object {
  return {
    type: "object",
    properties: mapValues(fields, fieldSchema),
    required: Object.keys(
      pickBy(
        fields,
        ({ optional, when, initial, suggested }) => !optional && !when && initial === undefined && !suggested,
      ),
    ),
    additionalProperties: false,
  };
}

function fieldSchema({ control, schema, initial }: Field): object {
  const inner =
    control.kind === "group"
      ? objectSchema(control.fields)
      : control.kind === "list"
        ? { items: fieldSchema(control.item) }
        : {};
  return { ...jsonSchemaOf(schema), ...inner, default: initial };
}
