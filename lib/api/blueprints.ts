import { mapValues, pickBy } from "es-toolkit";
import * as z from "zod";
import { appMessages } from "@/i18n/messages";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import type { Context } from "@/lib/context";
import { found } from "@/lib/errors";
import type { Field } from "@/lib/spec/field";
import { authorize } from "@/lib/teams/roles";
import type { BlueprintResource } from "./resources";

export function jsonSchemaOf(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return rest;
}

/** A field is required only if it always applies and neither a default nor the account can fill it. */
function objectSchema(fields: Record<string, Field>): object {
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

function fieldSchema({ control, schema, initial, retired }: Field): object {
  const inner =
    control.kind === "group"
      ? objectSchema(control.fields)
      : control.kind === "list"
        ? { items: fieldSchema(control.item) }
        : {};
  return { ...jsonSchemaOf(schema), ...inner, default: initial, deprecated: retired };
}

export async function describeBlueprints({ actor }: Context): Promise<z.infer<typeof BlueprintResource>[]> {
  authorize(actor, "read");
  const words = (await appMessages("en")).blueprints;
  return Promise.all(
    BLUEPRINT_IDS.map(async (id) => {
      const { cloud, specVersion, fields, presets } = await loadBlueprint(id);
      const schema = { $schema: "https://json-schema.org/draft/2020-12/schema", ...objectSchema(fields) };
      return { id, ...found(words[id]), cloud, specVersion, schema, presets };
    }),
  );
}
