import { mapValues, pick } from "es-toolkit";
import * as z from "zod";
import type { Issue } from "@/lib/platform/issues";
import type { Json, JsonObject } from "@/lib/platform/json";

/** What happens to a deployed resource when a field changes. */
export type Change =
  /** It is updated in place, at once. */
  | "update"
  /** Nodes that start later get it. Those that run stay as they are. */
  | "newNodes"
  /** The machine is stopped, changed and started again. */
  | "restart"
  /** It orders a subscription, or more of one, which is paid at once. */
  | "term"
  /** The provider replaces it. */
  | "replace"
  /** The provider would update it and wipe its data, so Slipway replaces it openly. */
  | "destructive"
  /** The provider would plan an update and then fail, so Slipway replaces it. */
  | "refused"
  /** The provider would report success and do nothing, so Slipway locks the field, or replaces. */
  | "ignored"
  /** The provider would not even plan it, so Slipway refuses it unless something else replaces the resource. */
  | "fixed";

export const IN_PLACE: Change[] = ["update", "newNodes", "restart", "term"];

/** The provider would not replace the resource for these, so the program tells the engine to. */
export const FORCED_REPLACEMENTS: Change[] = ["destructive", "refused", "ignored"];

export function replaces(change: Change): boolean {
  return change === "replace" || FORCED_REPLACEMENTS.includes(change);
}

/** The values around a field, as far as they have been filled in. */
export interface Scope {
  spec: JsonObject;
  siblings: JsonObject;
}

export type Condition = (scope: Scope) => boolean;

/** One of an account's lists, such as the zones of a region. */
export interface CatalogQuery {
  list: string;
  params?: Record<string, string>;
}

/** Which catalog list a picker offers; nothing while a field that it depends on is empty. */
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
  /** Left out, a field behaves like the group around it. `was` is the value that runs. */
  change?: Change | ((scope: Scope, was?: Json) => Change);
  /** Once set, it cannot be cleared: the provider would send nothing, and the cloud keep the old value. */
  sticky?: boolean;
  /** The order of its rows means nothing to the cloud, so another order is no edit. */
  unordered?: boolean | Condition;
  /** While it has a value and this holds, the provider restarts the machines with every update of another field. */
  restartsAlways?: boolean | Condition;
  /** The provider gets it as text, so that zero and false differ from unset. */
  sentAsText?: boolean;
  /** The provider takes its rows of key and value as a map. */
  sentAsMap?: boolean;
  /** Why the cloud cannot go from one value to the other, if it cannot. */
  forbids?(before: Json, after: Json | undefined): Omit<Issue, "path"> | false;
  /** Shown under "Advanced". */
  advanced?: boolean;
  /** What the field holds until someone sets it. */
  initial?: Json;
  /** The provider takes this toggle as on while it is unset, so the form shows it ticked. */
  onIfUnset?: boolean;
  /** The blueprint's `suggest` fills it while it is empty, so a new region or preset empties it. */
  suggested?: boolean;
  /** The cloud never reports it, so an import cannot fill it. */
  unread?: boolean;
  /** What it names is opened to the deployment's machines, as a cluster or a file system is. */
  givesAccess?: boolean;
  /** It names one particular thing, so a clone or template leaves it out. */
  unique?: boolean;
  /** It is optional only for the exceptions that a rule allows, so the form does not call it optional. */
  usual?: boolean;
}

/** A Zod schema together with all that a form needs to know about it. */
export interface Field extends Traits {
  control: Control;
  schema: z.ZodType;
  optional: boolean;
  when?: Condition;
  /** Undoes what the schema's transform does on the way to the provider. */
  fromProvider?(value: Json): Json | undefined;
}

/** For a field that few people need. */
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

/** Gives a schema that was built from another the same field. */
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

/** A copy of a field with other traits, since blueprints share fields. */
export function withTraits<S extends z.ZodType>(traits: Traits, schema: S): S {
  return derive(schema, schema.clone(), traits);
}

/** Once set, the field cannot be cleared. Nor can the fields of a group. */
export function sticky<S extends z.ZodType>(schema: S): S {
  return withTraits({ sticky: true }, schema);
}

/** For a required field that the cloud never reports: an imported deployment does without it. */
export function unlessImported<S extends z.ZodType>(schema: S): z.ZodOptional<S> {
  return derive(schema, schema.optional(), { unread: true, when: ({ spec }) => !spec.imported });
}

/** A sibling field has a value. */
export function has(name: string): Condition {
  return ({ siblings }) => siblings[name] !== undefined;
}

export function not(condition: Condition): Condition {
  return (scope) => !condition(scope);
}

/** A sibling field holds one of these values. */
export function is(name: string, ...values: (string | number | boolean)[]): Condition {
  return ({ siblings }) => values.some((value) => siblings[name] === value);
}

export function changeOf({ change }: Field, scope: Scope, inherited: Change, was?: Json): Change {
  return typeof change === "function" ? change(scope, was) : (change ?? inherited);
}

/** Setting what the cloud never reported could only replace an imported resource, so it is hidden and ignored. */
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
