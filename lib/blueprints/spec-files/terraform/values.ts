import { Decimal } from "decimal.js";
import { sortBy, uniqBy } from "es-toolkit";
import { stringify } from "safe-stable-stringify";
import { isObject, type Json, type JsonObject } from "@/lib/platform/json";
import { MAX_FILE_BYTES } from "@/lib/platform/sizes";
import { derivedFrom, isPlaceholder, pending, referenceIn, SECRET } from "@/lib/spec/placeholders";
import { refusal } from "../parsed";

/** Terraform would fail here too, unless `try` or `can` is around the expression. */
class Failure extends Error {}

export function fail(): never {
  throw new Failure();
}

/** Gives nothing where Terraform would fail. */
export function unlessFailed(work: () => Json): Json | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

export function toText(value: Json | undefined): string {
  if (typeof value === "number") return new Decimal(value).toFixed();
  return value === undefined || typeof value === "object" ? fail() : String(value);
}

export function toNumber(value: Json | undefined): number {
  const text = toText(value);
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : fail();
}

const BOOLEANS = new Map<Json | undefined, boolean>([
  [true, true],
  ["true", true],
  ["1", true],
  [false, false],
  ["false", false],
  ["0", false],
]);

export function toBoolean(value: Json | undefined): boolean {
  return BOOLEANS.get(value) ?? fail();
}

export function toList(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : fail();
}

export function toMap(value: Json | undefined): JsonObject {
  return isObject(value) ? value : fail();
}

const sets = new WeakSet<Json[]>();

export function distinct(items: Json[]): Json[] {
  return uniqBy(items, (item) => stringify(item));
}

/** Terraform goes through a set in sorted order, and takes each element as its own key. */
export function toSet(items: Json[]): Json[] {
  const order = (item: Json): string | number =>
    typeof item === "number" ? item : isObject(item) ? stringify(item) : String(item);
  const set = sortBy(
    distinct(items).map((item) => ({ item })),
    [({ item }) => order(item)],
  ).map(({ item }) => item);
  sets.add(set);
  return set;
}

/** Lists a collection's keys and elements in Terraform's order. */
export function entriesOf(collection: Json | undefined): [Json, Json][] {
  if (Array.isArray(collection))
    return collection.map((item, index) => [sets.has(collection) ? item : index, item]);
  const map = toMap(collection);
  return Object.keys(map)
    .sort()
    .map((key) => [key, map[key] ?? null]);
}

const resources = new WeakMap<JsonObject, string>();

/** Marks a resource, whose attributes beyond those in its block are known only once it is created. */
export function asResource(address: string, attributes: JsonObject): JsonObject {
  resources.set(attributes, address);
  return attributes;
}

/** Evaluates `source[key]` and `source.key`. */
export function memberOf(source: Json, key: Json): Json {
  if (source === SECRET || key === SECRET) return SECRET;
  if (isPlaceholder(key)) return derivedFrom(key);
  if (isPlaceholder(source)) {
    // A key that is not an index or a plain name could be a secret, so the placeholder leaves it out.
    const step = typeof key === "number" ? `[${key}]` : /^[a-z_][\w-]*$/i.test(String(key)) ? `.${key}` : "";
    return pending(referenceIn(source) + step);
  }
  const name = toText(key);
  const member = Array.isArray(source)
    ? source[toNumber(key)]
    : Object.hasOwn(toMap(source), name)
      ? toMap(source)[name]
      : undefined;
  if (member !== undefined) return member;
  const address = isObject(source) && resources.get(source);
  return address ? pending(`${address}.${name}`) : fail();
}

const sizes = new WeakMap<object, number>();

function sizeOf(value: Json | undefined): number {
  if (typeof value !== "object" || value === null) return typeof value === "string" ? value.length + 1 : 1;
  const size = sizes.get(value) ?? Object.values(value).reduce((sum: number, item) => sum + sizeOf(item), 1);
  sizes.set(value, size);
  return size;
}

/** Limits a value's size, because locals that repeat each other can grow without bound from a few lines. */
export function bounded(value: Json): Json {
  if (sizeOf(value) > MAX_FILE_BYTES) throw refusal("tooComplex");
  return value;
}
