import { mapValues } from "es-toolkit";
import { isObject, type Json, type JsonObject, objectOrEmpty } from "@/lib/platform/json";
import { derivedFrom, isPlaceholder, onceKnown, pending } from "@/lib/spec/placeholders";
import { evaluate, type Scope, withNames } from "./evaluate";
import { blocksIn } from "./folder";
import { type Expression, isTemplate, parseTemplate } from "./syntax";
import { bounded, entriesOf, toText, unlessFailed } from "./values";

/** The parser is asynchronous, so every template is parsed before any is evaluated. */
export type Templates = Map<string, Expression | undefined>;

/** Adds each template inside a value, the keys of its maps included. */
export async function addTemplates(templates: Templates, value: Json | undefined): Promise<void> {
  if (typeof value === "string" && isTemplate(value) && !templates.has(value))
    templates.set(value, await parseTemplate(value));
  if (typeof value !== "object" || value === null) return;
  for (const part of Object.entries(value).flat()) await addTemplates(templates, part);
}

export interface BodyScope extends Scope {
  templates: Templates;
}

export function bind(scope: BodyScope, names: JsonObject): BodyScope {
  return { ...scope, ...withNames(scope, names) };
}

/** A placeholder names only a reference, because the whole expression can hold a secret as a literal. */
const REFERENCE = /\b(?:var|local)\.[\w-]+/;

function textValue(text: string, scope: BodyScope): Json {
  if (!isTemplate(text)) return text;
  const template = scope.templates.get(text);
  const value = template && unlessFailed(() => evaluate(template, scope));
  return value === undefined ? pending(REFERENCE.exec(text)?.[0] ?? "${…}") : value;
}

/** Expands a `dynamic` into its blocks, or into one placeholder if its collection is unknown. */
function expanded(name: string, dynamic: JsonObject, scope: BodyScope): Json[] {
  const { for_each: each = null, iterator = name, content } = dynamic;
  const collection = valueIn(each, scope);
  if (isPlaceholder(collection)) return [derivedFrom(collection)];
  if (typeof collection !== "object" || collection === null) return [pending("for_each")];
  return entriesOf(collection).flatMap(([key, value]) => {
    const inner = bind(scope, { [String(iterator).replace(/[${}]/g, "")]: { key, value } });
    return blocksIn(content).map((body) => valueIn(body, inner));
  });
}

function objectValue(object: JsonObject, scope: BodyScope): Json {
  const dynamics = mapValues(objectOrEmpty(object.dynamic), (blocks) =>
    blocksIn(blocks).filter((one) => "for_each" in one),
  );
  const isDynamic = Object.values(dynamics).some((blocks) => blocks.length > 0);
  const entries = Object.entries(object).filter(([key]) => key !== "//" && !(isDynamic && key === "dynamic"));
  const keys = entries.map(([key]) => textValue(key, scope));
  return onceKnown(keys, () => {
    const values = new Map(
      entries.map(([, value = null], index) => [
        unlessFailed(() => toText(keys[index])),
        valueIn(value, scope),
      ]),
    );
    for (const [name, blocks] of isDynamic ? Object.entries(dynamics) : [])
      values.set(name, [
        ...[values.get(name) ?? []].flat(),
        ...blocks.flatMap((one) => expanded(name, one, scope)),
      ]);
    return Object.fromEntries(values);
  });
}

/** Evaluates an argument, a block or a whole body. What fails in Terraform too becomes a placeholder. */
export function valueIn(written: Json, scope: BodyScope): Json {
  if (typeof written === "string") return textValue(written, scope);
  if (Array.isArray(written)) return bounded(written.map((item) => valueIn(item, scope)));
  return isObject(written) ? bounded(objectValue(written, scope)) : written;
}
