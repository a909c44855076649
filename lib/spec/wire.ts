import { isEqual } from "es-toolkit";
import { encode } from "js-base64";
import type * as z from "zod";
import { isObject, type Json, type JsonObject, listOrEmpty, objectsIn } from "@/lib/platform/json";
import { group, list, text, toggle, token } from "./controls";
import { derive, type Field, type Traits } from "./field";
import { plainScript } from "./script-text";

// A spec holds what people mean. Parsing it with its schema gives what the provider wants.

type Sent<S extends z.ZodType, Out> = z.ZodType<Out, z.input<S>>;

/** Keeps a schema's field, and converts its value on the way to the provider. */
function sentAs<S extends z.ZodType, Out>(
  schema: S,
  convert: (value: z.output<S>) => Out,
  changes?: Partial<Field>,
): Sent<S, Awaited<Out>> {
  return derive(schema, schema.transform(convert), changes);
}

/** The provider takes this number or boolean as a string, so that zero and false differ from unset. */
export function asText<S extends z.ZodType>(schema: S): Sent<S, string> {
  return sentAs(schema, String, { sentAsText: true });
}

export function asNumber<S extends z.ZodType>(schema: S): Sent<S, number> {
  return sentAs(schema, Number);
}

/** The provider takes this one block as a list. */
export function asListOfOne<S extends z.ZodType>(schema: S): Sent<S, z.output<S>[]> {
  return sentAs(schema, (value) => [value], { fromProvider: (value) => listOrEmpty(value)[0] });
}

export function asBase64(schema: z.ZodString): Sent<z.ZodString, string> {
  return sentAs(schema, (value) => encode(value), {
    sentAsBase64: true,
    fromProvider: (value) => (typeof value === "string" ? plainScript(value) : value),
  });
}

/** The provider takes these rows of key and value as a map. */
export function map(
  options: Traits & { max?: number } = {},
  keySchema: z.ZodString = token(),
): z.ZodType<Record<string, string>, { key: string; value?: string }[]> {
  const rows = list(group({ key: keySchema, value: text({ max: 1024 }).optional() }), {
    distinct: "key",
    unordered: true,
    ...options,
  });
  return sentAs(rows, (pairs) => Object.fromEntries(pairs.map(({ key, value = "" }) => [key, value])), {
    sentAsMap: true,
  });
}

/** A provider reports no difference in a key without a value, so such an edit would plan no replacement. */
export const onlyEmptyValues: Field["forbids"] = (before, after) => {
  const valued = (rows: Json | undefined): Json[] => objectsIn(rows).filter(({ value }) => value);
  return isEqual(valued(before), valued(after)) && { code: "emptyValue" };
};

/** The provider takes these rows of key and boolean as a map. */
export function flags(
  options: Traits = {},
): z.ZodType<Record<string, boolean>, { key: string; value: boolean }[]> {
  const rows = list(group({ key: token(), value: toggle({ initial: true }) }), {
    distinct: "key",
    ...options,
  });
  return sentAs(rows, (pairs) => Object.fromEntries(pairs.map(({ key, value }) => [key, value])), {
    sentAsMap: true,
  });
}

/** A provider reports an unset number as 0, or as -1 where 0 means something. */
const UNSET_NUMBERS = [0, -1];

export function valueFromProvider(field: Field, reported: Json | undefined): Json | undefined {
  if (reported === undefined || reported === null) return undefined;
  const value = field.fromProvider ? field.fromProvider(reported) : reported;
  const { control } = field;
  if (value === undefined || value === "" || control.kind === "secret") return undefined;
  if (control.kind === "group" && isObject(value)) return fromProvider(control.fields, value);
  if (control.kind === "list" && Array.isArray(value))
    return value.map((row) => valueFromProvider(control.item, row) ?? null);
  const number =
    typeof value === "boolean" || isObject(value) || control.kind === "text" ? NaN : Number(value);
  return UNSET_NUMBERS.includes(number) && !field.schema.safeParse(number).success ? undefined : value;
}

/** Picks the resource's properties that these fields stand for, ready to be read like typed input. */
export function fromProvider(fields: Record<string, Field>, properties: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([name, field]) => {
      const value = valueFromProvider(field, properties[name]);
      return value === undefined ? [] : [[name, value]];
    }),
  );
}
