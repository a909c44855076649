import { isEqual } from "es-toolkit";
import { get } from "es-toolkit/compat";
import { isError, type Issue, joinPath, toIssues } from "@/lib/platform/issues";
import { isObject, type Json, type JsonObject } from "@/lib/platform/json";
import { foldNumber, foldText, splitList, unixText } from "@/lib/platform/typing";
import { type Control, type Field, isVisible, type Scope } from "./field";
import { WITHOUT_LIMITS } from "./limits";

/** A filled field is visible and has a valid value. */
export interface Filled {
  path: string;
  field: Field;
  value: Json;
  scope: Scope;
}

export interface Reading {
  /** The values are cleaned. Hidden, empty and invalid fields are left out. */
  values: JsonObject;
  issues: Issue[];
  filled: Filled[];
  /** Lists the paths of hidden fields that were given a value. */
  dropped: string[];
}

/** No list allows this many rows, even with empty ones among them. */
const MAX_ROWS = 1000;

const BOOLEANS: Record<string, boolean> = { true: true, yes: true, false: false, no: false };

function cleanText(control: Control, typed: string): Json {
  switch (control.kind) {
    case "secret":
      return typed;
    case "text":
      if (control.multiline) return typed.trim() && unixText(typed);
      return (control.clean?.(typed) ?? typed).trim();
    case "number": {
      const folded = foldNumber(typed);
      return /^-?\d+(\.\d+)?$/.test(folded) ? Number(folded) : folded;
    }
    case "toggle":
      return BOOLEANS[foldText(typed).toLowerCase()] ?? typed.trim();
    case "choice": {
      const folded = foldText(typed);
      const word = (value: string | number): string => String(value).toLowerCase().replaceAll("_", "");
      const typedAs = /^\d+$/.test(folded) ? Number(folded) : folded;
      return control.values.find((value) => word(value) === word(folded)) ?? typedAs;
    }
    case "list":
      return control.item.control.kind === "group" ? typed.trim() : splitList(typed);
    default:
      return foldText(typed);
  }
}

function clean(control: Control, raw: Json): Json {
  const wantsText = control.kind === "text" || control.kind === "picker" || control.kind === "choice";
  if ((typeof raw === "number" || typeof raw === "boolean") && wantsText)
    return cleanText(control, String(raw));
  // Rows of key and value may be written as a map.
  if (
    control.kind === "list" &&
    isObject(raw) &&
    control.item.control.kind === "group" &&
    "key" in control.item.control.fields
  ) {
    return Object.entries(raw).map(([key, value]) => ({ key, value }));
  }
  return typeof raw === "string" ? cleanText(control, raw) : raw;
}

export function isBlank(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.every(isBlank);
  if (isObject(value)) return Object.values(value).every(isBlank);
  return value === undefined || value === null || (typeof value === "string" && value.trim() === "");
}

class Reader implements Reading {
  readonly issues: Issue[] = [];
  readonly filled: Filled[] = [];
  readonly dropped: string[] = [];

  constructor(
    readonly values: JsonObject = {},
    private readonly running: JsonObject = {},
  ) {}

  /** Fields are read in order, so a condition sees the clean values of those before it. */
  group(fields: Record<string, Field>, raw: JsonObject, at: string, siblings: JsonObject): JsonObject {
    for (const name of Object.keys(raw)) {
      if (!Object.hasOwn(fields, name)) this.fail(joinPath(at, name), "unknownField");
    }
    const scope = { spec: this.values, siblings };
    for (const [name, field] of Object.entries(fields)) {
      if (!isVisible(field, scope)) {
        if (!isBlank(raw[name])) this.dropped.push(joinPath(at, name));
        continue;
      }
      const given = raw[name] === undefined && !field.optional ? field.initial : raw[name];
      const value = this.field(field, given, joinPath(at, name), scope);
      if (value !== undefined) siblings[name] = value;
    }
    return siblings;
  }

  private fail(path: string, code: string): undefined {
    this.issues.push({ path, code });
    return undefined;
  }

  private field(field: Field, raw: Json | undefined, path: string, scope: Scope): Json | undefined {
    const { control } = field;
    const given = clean(control, raw ?? "");
    const isGroup = control.kind === "group";
    if (isBlank(given)) {
      if (field.optional) return undefined;
      if (!isGroup) return this.fail(path, "required");
    }
    if (typeof given === "string" && given.includes("\0")) return this.fail(path, "malformed");
    if (control.kind === "number" && typeof given === "string") {
      return this.fail(path, /^[\d,]+$/.test(given) ? "ambiguousNumber" : "number");
    }

    if (control.kind === "list" && Array.isArray(given) && given.length > MAX_ROWS) {
      this.issues.push({ path, code: "maxItems", params: { limit: control.max ?? MAX_ROWS } });
      return undefined;
    }

    const issuesBefore = this.issues.length;
    const value = this.inside(control, isGroup && given === "" ? {} : given, path, scope);
    if (this.issues.slice(issuesBefore).some(isError) || !this.isValid(field, value, path)) return undefined;
    this.filled.push({ path, field, value, scope });
    return value;
  }

  /** A value that is already running may stay, even if a limit has been tightened since. */
  private isValid({ schema }: Field, value: Json, path: string): boolean {
    const { error } = schema.safeParse(value);
    // The fields inside a group or list have already reported their own issues.
    const issue = error && toIssues(error, path).find((one) => one.path === path);
    if (!issue) return true;
    const runs = isEqual(value, get(this.running, path)) && schema.safeParse(value, WITHOUT_LIMITS).success;
    this.issues.push(runs ? { ...issue, warning: true } : issue);
    return runs;
  }

  private inside(control: Control, given: Json, path: string, scope: Scope): Json {
    if (control.kind === "group" && isObject(given)) return this.group(control.fields, given, path, {});
    if (control.kind !== "list" || !Array.isArray(given)) return given;
    // Empty rows are dropped, but keep their number so that an issue points at the row on screen.
    return given.flatMap((row, index) => {
      const item = isBlank(row) ? undefined : this.field(control.item, row, joinPath(path, index), scope);
      return item === undefined ? [] : [item];
    });
  }
}

/** Reads values as people type or paste them. The wizard and the server both call this. */
export function readFields(fields: Record<string, Field>, raw: JsonObject, running?: JsonObject): Reading {
  const reader = new Reader({}, running);
  reader.group(fields, raw, "", reader.values);
  return reader;
}

/** Gives the scope of a group's fields, whether or not the group as a whole is valid. */
export function scopeInside(fields: Record<string, Field>, raw: JsonObject, spec: JsonObject): Scope {
  return { spec, siblings: new Reader(spec).group(fields, raw, "", {}) };
}

export function initialValues(fields: Record<string, Field>): JsonObject {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([name, { initial, control, optional, suggested }]) => {
      // A suggested field uses its initial value only if the account suggests none.
      if (suggested) return [];
      const value =
        initial ?? (control.kind === "group" && !optional ? initialValues(control.fields) : undefined);
      return value === undefined ? [] : [[name, value]];
    }),
  );
}
