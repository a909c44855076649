import { mapValues } from "es-toolkit";
import type { Json } from "@/lib/platform/json";
import { isPlaceholder } from "@/lib/spec/placeholders";
import { evaluate, type Scope } from "./evaluate";
import type { Expression } from "./syntax";
import { toBoolean, toList, toMap, toNumber, toSet, toText } from "./values";

const PRIMITIVES = new Map<string, (value: Json) => Json>([
  ["string", toText],
  ["number", toNumber],
  ["bool", toBoolean],
]);

/** Converts a variable's value to its declared type, which also fills in the defaults of `optional`. */
export function converted(value: Json, type: Expression | undefined, scope: Scope): Json {
  if (type?.kind === "call" && type.name === "optional") {
    const [inner, fallback] = type.args;
    return converted(value ?? (fallback ? evaluate(fallback, scope) : null), inner, scope);
  }
  if (value === null || isPlaceholder(value)) return value;
  if (type?.kind === "name") return PRIMITIVES.get(type.name)?.(value) ?? value;
  if (type?.kind !== "call") return value;
  const [inner] = type.args;
  const element = (item: Json | undefined): Json => converted(item ?? null, inner, scope);
  if (type.name === "list") return toList(value).map(element);
  if (type.name === "set") return toSet(toList(value).map(element));
  if (type.name === "map") return mapValues(toMap(value), element);
  if (inner?.kind === "tuple")
    return toList(value).map((item, index) => converted(item, inner.items[index], scope));
  if (inner?.kind !== "object") return value;
  return Object.fromEntries(
    inner.entries.map(([key, attribute]) => {
      const name = toText(evaluate(key, scope));
      return [name, converted(toMap(value)[name] ?? null, attribute, scope)];
    }),
  );
}
