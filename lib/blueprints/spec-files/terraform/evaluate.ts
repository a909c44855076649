import { isEqual } from "es-toolkit";
import type { Json, JsonObject } from "@/lib/platform/json";
import { derivedFrom, isPendingId, isPlaceholder, onceKnown, pending } from "@/lib/spec/placeholders";
import { callFunction } from "./functions";
import { operate } from "./operators";
import { ELEMENT, type Expression } from "./syntax";
import { bounded, entriesOf, fail, memberOf, toBoolean, toList, toMap, toText, unlessFailed } from "./values";

export interface Scope {
  /** These names are bound locally, such as `each` or the variables of a `for`. */
  names: ReadonlyMap<string, Json>;
  /** Gives the value of a reference such as `var.size`, `local.zones` or `alicloud_vpc.main`. */
  lookUp(root: string, name: string): Json;
  /** Finds a file that was uploaded with the configuration. */
  file(path: string): { text: string; template?: Expression } | undefined;
}

type Of<Kind> = Extract<Expression, { kind: Kind }>;

export function withNames(scope: Scope, names: JsonObject): Scope {
  const added = Object.entries(names).map(([name, value = null]): [string, Json] => [name, value]);
  return { ...scope, names: new Map([...scope.names, ...added]) };
}

function index({ source, key }: Of<"index">, scope: Scope): Json {
  return source.kind === "name" && !scope.names.has(source.name) && key.kind === "literal"
    ? scope.lookUp(source.name, String(key.value))
    : memberOf(evaluate(source, scope), evaluate(key, scope));
}

function splat({ source, each }: Of<"splat">, scope: Scope): Json {
  const value = evaluate(source, scope);
  if (isPlaceholder(value)) return derivedFrom(value);
  const items = Array.isArray(value) ? value : value === null ? [] : [value];
  return items.map((item) => evaluate(each, withNames(scope, { [ELEMENT]: item })));
}

function conditional({ test, yes, no }: Of<"conditional">, scope: Scope): Json {
  const condition = evaluate(test, scope);
  if (isPlaceholder(condition)) return derivedFrom(condition);
  const [taken, other] = toBoolean(condition) ? [yes, no] : [no, yes];
  const value = evaluate(taken, scope);
  if (typeof value !== "number" && typeof value !== "boolean") return value;
  // Terraform gives both branches one type, so a number beside a text becomes a text.
  const beside = unlessFailed(() => evaluate(other, scope));
  return typeof beside === "string" && !isPlaceholder(beside) ? String(value) : value;
}

function loop({ keyName, valueName, source, key, value, filter, grouped }: Of<"for">, scope: Scope): Json {
  const collection = evaluate(source, scope);
  if (isPlaceholder(collection)) return derivedFrom(collection);
  const all = entriesOf(collection).map(([at, item]) =>
    withNames(scope, { [keyName]: at, [valueName]: item }),
  );
  const wanted = all.map((inner) => (filter ? evaluate(filter, inner) : true));
  return onceKnown(wanted, () => {
    const scopes = all.filter((_inner, at) => toBoolean(wanted[at]));
    const each = (part: Expression): Json[] => scopes.map((inner) => evaluate(part, inner));
    const values = each(value);
    return key ? mapOf(each(key), values, grouped) : values;
  });
}

function mapOf(keys: Json[], values: Json[], grouped = false): Json {
  return onceKnown(keys, () => {
    const groups = new Map<string, Json[]>();
    for (const [at, key] of keys.map(toText).entries()) {
      const group = groups.get(key) ?? [];
      group.push(values[at] ?? null);
      groups.set(key, group);
    }
    return Object.fromEntries([...groups].map(([key, group]) => [key, grouped ? group : group.at(-1)]));
  });
}

/** A placeholder counts as success, so the result of `try` is then unknown too. */
function firstThatWorks(args: Expression[], scope: Scope): Json {
  for (const arg of args) {
    const value = unlessFailed(() => evaluate(arg, scope));
    if (value !== undefined) return value;
  }
  return fail();
}

/** Older files flatten a list of ids with `split(",", join(",", ids))`, and no id holds a comma. */
function idsSplitAgain([separator, joined]: Expression[], scope: Scope): Json | undefined {
  if (joined?.kind !== "call" || joined.name !== "join") return undefined;
  const [delimiter, list] = joined.args;
  const ids = list && isEqual(delimiter, separator) ? evaluate(list, scope) : null;
  return Array.isArray(ids) && ids.length > 0 && ids.every(isPendingId) ? ids : undefined;
}

function readFile(name: string, [path = null, variables = null]: Json[], scope: Scope): Json {
  if (isPlaceholder(path)) return derivedFrom(path);
  if (isPlaceholder(variables)) return derivedFrom(variables);
  const { text, template } = scope.file(toText(path)) ?? {};
  if (name === "file" && text !== undefined) return text;
  if (name === "filebase64" && text !== undefined) return callFunction("base64encode", [text]);
  return template
    ? evaluate(template, withNames({ ...scope, names: new Map() }, toMap(variables)))
    : pending(`${name}("${toText(path).replace(/.*\//s, "")}")`);
}

function call({ name, args, spread }: Of<"call">, scope: Scope): Json {
  if (name === "try") return firstThatWorks(args, scope);
  if (name === "can") {
    const value = unlessFailed(() => firstThatWorks(args, scope));
    return onceKnown(value, () => value !== undefined);
  }
  const ids = name === "split" && idsSplitAgain(args, scope);
  if (ids) return ids;
  const values = args.map((arg) => evaluate(arg, scope));
  if (["file", "filebase64", "templatefile"].includes(name)) return readFile(name, values, scope);
  const last = values.at(-1);
  if (!spread) return callFunction(name, values);
  return isPlaceholder(last)
    ? derivedFrom(last)
    : callFunction(name, [...values.slice(0, -1), ...toList(last)]);
}

function valueOf(expression: Expression, scope: Scope): Json {
  const all = (parts: Expression[]): Json[] => parts.map((part) => evaluate(part, scope));
  switch (expression.kind) {
    case "literal":
      return expression.value;
    case "name":
      return scope.names.has(expression.name)
        ? (scope.names.get(expression.name) ?? null)
        : pending(expression.name);
    case "index":
      return index(expression, scope);
    case "splat":
      return splat(expression, scope);
    case "call":
      return call(expression, scope);
    case "operator":
      return operate(
        expression.name,
        expression.args.map((arg) => () => evaluate(arg, scope)),
      );
    case "conditional":
      return conditional(expression, scope);
    case "template":
      return callFunction("join", ["", bounded(all(expression.parts))]);
    case "tuple":
      return all(expression.items);
    case "object":
      return mapOf(
        all(expression.entries.map(([key]) => key)),
        all(expression.entries.map(([, value]) => value)),
      );
    case "for":
      return loop(expression, scope);
  }
}

/** Evaluates as Terraform would, with a placeholder for whatever only Terraform can know. */
export function evaluate(expression: Expression, scope: Scope): Json {
  return bounded(valueOf(expression, scope));
}
