import { mapValues } from "es-toolkit";
import * as z from "zod";
import type { CatalogQuery } from "@/lib/clouds/types";
import type { Json, JsonObject } from "@/lib/json";

/** What happens to a deployed resource when a field changes. */
export type Change =
  /** It is updated in place. */
  | "update"
  /** The provider replaces it. */
  | "replace"
  /** The provider would update it and wipe its data, so Slipway replaces it openly. */
  | "destructive"
  /** The provider would report success and do nothing, so Slipway locks the field, or replaces. */
  | "ignored";

/** The values around a field, as far as they have been filled in. */
export interface Scope {
  spec: JsonObject;
  siblings: JsonObject;
}

export type Condition = (scope: Scope) => boolean;

/** Which catalog list a picker offers; nothing while a field that it depends on is empty. */
export type Source = (scope: Scope) => CatalogQuery | undefined;

export type Control =
  | { kind: "text"; multiline?: boolean; placeholder?: string; clean?: (typed: string) => string }
  | { kind: "secret" }
  | { kind: "number"; unit?: string }
  | { kind: "toggle" }
  | { kind: "choice"; values: readonly (string | number)[]; cards?: boolean }
  | { kind: "picker"; source: Source; table?: boolean; open?: boolean }
  | { kind: "group"; fields: Record<string, Field> }
  | { kind: "list"; item: Field; max?: number };

export interface Traits {
  /** Left out, a field behaves like the group around it. */
  change?: Change;
  /** Shown under "Advanced". */
  advanced?: boolean;
  /** What the field holds until someone sets it. */
  initial?: Json;
  /** The blueprint's `suggest` fills it while it is empty, so a new region or preset empties it. */
  suggested?: boolean;
}

/** A Zod schema together with all that a form needs to know about it. */
export interface Field extends Traits {
  control: Control;
  schema: z.ZodType;
  optional: boolean;
  when?: Condition;
}

const fields = new WeakMap<z.core.$ZodType, Field>();

export function register<S extends z.ZodType>(schema: S, control: Control, traits: Traits): S {
  const { change, advanced, initial, suggested } = traits;
  fields.set(schema, { control, schema, optional: false, change, advanced, initial, suggested });
  return schema;
}

export function fieldOf(schema: z.core.$ZodType): Field {
  const field = fields.get(schema);
  if (field) return field;
  if (schema instanceof z.ZodOptional) return { ...fieldOf(schema.unwrap()), optional: true };
  throw new Error("Build spec fields with the helpers in lib/spec/controls.ts");
}

export function fieldsOf(shape: z.ZodRawShape): Record<string, Field> {
  return mapValues(shape, fieldOf);
}

/** The field exists only while the condition holds. Otherwise it is hidden and its value is dropped. */
export function when<S extends z.ZodType>(condition: Condition, schema: S): z.ZodOptional<S> {
  const conditional = schema.optional();
  fields.set(conditional, { ...fieldOf(schema), when: condition });
  return conditional;
}

/** A sibling field holds one of these values. */
export function is(name: string, ...values: (string | number | boolean)[]): Condition {
  return ({ siblings }) => values.some((value) => siblings[name] === value);
}

export function isVisible(field: Field, scope: Scope): boolean {
  return field.when?.(scope) ?? true;
}

/** The names of the fields that the provider will not change safely by itself. */
export function forcingReplacement(shape: z.ZodRawShape): string[] {
  return Object.entries(fieldsOf(shape))
    .filter(([, { change }]) => change === "ignored" || change === "destructive")
    .map(([name]) => name);
}
