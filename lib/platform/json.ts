import { attempt } from "es-toolkit";

export type Json = string | number | boolean | null | Json[] | JsonObject;

/** An undefined member is an absent one, as `JSON.stringify` treats it. */
export interface JsonObject {
  [key: string]: Json | undefined;
}

/** Gives undefined for text that is not JSON. */
export function parseJson(text: string): Json | undefined {
  const [error, value] = attempt((): Json => JSON.parse(text));
  return error ? undefined : value;
}

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function objectOrEmpty(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

export function listOrEmpty(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

export function objectsIn(value: Json | undefined): JsonObject[] {
  return listOrEmpty(value).map(objectOrEmpty);
}

/** Lists every scalar inside a value, with a path such as `disks[0].size`. */
export function leaves(value: Json | undefined, path = ""): [string, string | number | boolean][] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item, index) => leaves(item, `${path}[${index}]`));
  if (!isObject(value)) return [[path, value]];
  return Object.entries(value).flatMap(([key, item]) => leaves(item, path ? `${path}.${key}` : key));
}

export function isKeyOf<T extends object>(object: T, key: PropertyKey): key is keyof T {
  return Object.hasOwn(object, key);
}
