import { mapValues, pick } from "es-toolkit";
import * as z from "zod";
import type { Issue } from "@/lib/platform/issues";
import type { Json, JsonObject } from "@/lib/platform/json";

/** A change says what happens to a deployed resource when a field is edited. */
export type Change =
  /** The resource is updated in place, at once. */
  | "update"
  /** Nodes that start later get the value. Running nodes stay as they are. */
  | "newNodes"
  /** The machine is stopped, changed and started again. */
  | "restart"
  /** The edit orders or extends a subscription, which is paid at once. */
  | "term"
  /** The provider replaces the resource. */
  | "replace"
  /** The provider would update the resource and wipe its data, so Slipway plans a replacement. */
  | "destructive"
  /** The provider would plan an update and then fail, so Slipway replaces the resource. */
  | "refused"
  /** The provider would ignore the edit, so Slipway locks the field or replaces the resource. */
  | "ignored"
  /** The provider would not plan the edit, so Slipway refuses it except in a replacement. */
  | "fixed";

export const IN_PLACE: Change[] = ["update", "newNodes", "restart", "term"];

/** The provider would not replace the resource for these changes, so the program tells the engine to. */
export const FORCED_REPLACEMENTS: Change[] = ["destructive", "refused", "ignored"];

export function replaces(change: Change): boolean {
  return change === "replace" || FORCED_REPLACEMENTS.includes(change);
}

/** A scope holds the values around a field, as far as they have been filled in. */
export interface Scope {
  spec: JsonObject;
  siblings: JsonObject;
}

export type Condition = (scope: Scope) => boolean;

/** A query names one of an account's lists, such as the zones of a region. */
export interface CatalogQuery {
  list: string;
  params?: Record<string, string>;
}

/** Gives a picker's catalog list, or nothing while a field that it depends on is empty. */
export type Source = (scope: Scope) => CatalogQuery | undefined;

export type Control =
  | {
      kind: "text";
      multiline?: boolean;
      placeholder?: string;
      suggestions?: string[];
      clean?: (typed: string) => string;
    }
  | { kind: "secret" }
  | { kind: "number"; unit?: string }
  | { kind: "toggle" }
  | { kind: "choice"; values: readonly (string | number)[]; cards?: boolean }
  | { kind: "picker"; source: Source; table?: boolean; open?: boolean }
  | { kind: "group"; fields: Record<string, Field> }
  | { kind: "list"; item: Field; max?: number; key?: string };

export interface Traits {
  /** Without a `change`, a field behaves like the group around it. `was` is the running value. */
  change?: Change | ((scope: Scope, was?: Json) => Change);
  /** Once set, the field cannot be cleared: the provider would send nothing, and the cloud keep the value. */
  sticky?: boolean;
  /** The order of the rows means nothing to the cloud, so another order is no edit. */
  unordered?: boolean | Condition;
  /** While the field is set and this holds, any update of another field restarts the machines. */
  restartsAlways?: boolean | Condition;
  /** The provider gets the value as text, so that zero and false differ from unset. */
  sentAsText?: boolean;
  sentAsBase64?: boolean;
  /** The provider takes the rows of key and value as a map. */
  sentAsMap?: boolean;
  /** Says why the cloud cannot go from one value to the other, if it cannot. */
  forbids?(before: Json, after: Json | undefined): Omit<Issue, "path"> | false;
  /** An edit of a `fixed` field is refused with this code, if there is another way to make the change. */
  fixedCode?: string;
  /** The form shows the field under "Advanced". */
  advanced?: boolean;
  /** The field holds this value until someone sets it. */
  initial?: Json;
  /** The provider takes this toggle as on while it is unset, so the form shows it ticked. */
  onIfUnset?: boolean;
  /** The blueprint's `suggest` fills the field while it is empty, and a new region or preset empties it unless it is valid `anywhere`. */
  suggested?: boolean | "anywhere";
  /** The cloud never reports the value, so an import cannot fill it in. */
  unread?: boolean;
  /** The deployment's machines get access to what the field names, such as a cluster or a file system. */
  givesAccess?: boolean;
  /** The value names one particular thing, so a clone or template leaves it out. */
  unique?: boolean;
  /** A rule requires the field in all but rare cases, so the form does not call it optional. */
  usual?: boolean;
}

/** A field is a Zod schema together with all that a form needs to know about it. */
export interface Field extends Traits {
  control: Control;
  schema: z.ZodType;
  optional: boolean;
  when?: Condition;
  /** Undoes what the schema's transform does on the way to the provider. */
  fromProvider?(value: Json): Json | undefined;
}

/** Few people need a rare field, so the form folds it away. */
export const rare = { advanced: true } as const;
export const update = { change: "update" } as const;
export const newNodes = { change: "newNodes" } as const;
export const replace = { change: "replace" } as const;
export const rareUpdate = { ...rare, ...update };
export const rareReplace = { ...rare, ...replace };

const TRAITS = [
  "change",
  "sticky",
  "unordered",
  "restartsAlways",
  "forbids",
  "fixedCode",
  "advanced",
  "initial",
  "onIfUnset",
  "suggested",
  "unread",
  "givesAccess",
  "unique",
  "usual",
] as const;

const fields = new WeakMap<z.core.$ZodType, Field>();

export function register<S extends z.ZodType>(schema: S, control: Control, traits: Traits): S {
  fields.set(schema, { control, schema, optional: false, ...pick(traits, TRAITS) });
  return schema;
}

/** Copies a field to a schema that was derived from the field's own. */
export function derive<S extends z.ZodType>(from: z.ZodType, schema: S, changes: Partial<Field> = {}): S {
  fields.set(schema, { ...fieldOf(from), ...changes });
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
  const { when: inner } = fieldOf(schema);
  return derive(schema, schema.optional(), { when: (scope) => condition(scope) && (inner?.(scope) ?? true) });
}

/** Copies a field before it adds traits, because blueprints share fields. */
export function withTraits<S extends z.ZodType>(traits: Traits, schema: S): S {
  return derive(schema, schema.clone(), traits);
}

/** Once set, the field cannot be cleared. Nor can the fields of a group. */
export function sticky<S extends z.ZodType>(schema: S): S {
  return withTraits({ sticky: true }, schema);
}

/** Wraps a required field that the cloud never reports, so that an imported deployment can do without it. */
export function unlessImported<S extends z.ZodType>(schema: S): z.ZodOptional<S> {
  return withTraits(
    { unread: true },
    when(({ spec }) => !spec.imported, schema),
  );
}

export function has(name: string): Condition {
  return ({ siblings }) => siblings[name] !== undefined;
}

export function not(condition: Condition): Condition {
  return (scope) => !condition(scope);
}

export function is(name: string, ...values: (string | number | boolean)[]): Condition {
  return ({ siblings }) => values.some((value) => siblings[name] === value);
}

export function changeOf({ change }: Field, scope: Scope, inherited: Change, was?: Json): Change {
  return typeof change === "function" ? change(scope, was) : (change ?? inherited);
}

/** On an imported resource, an unread field whose edit would replace it is hidden and ignored. */
export function isWithheld(field: Field, scope: Scope): boolean {
  return (
    scope.spec.imported === true &&
    field.unread === true &&
    !IN_PLACE.includes(changeOf(field, scope, "replace"))
  );
}

export function isVisible(field: Field, scope: Scope): boolean {
  return !isWithheld(field, scope) && (field.when?.(scope) ?? true);
}
