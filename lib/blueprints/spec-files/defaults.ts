import { get } from "es-toolkit/compat";
import { joinPath } from "@/lib/platform/issues";
import { isObject, type Json, type JsonObject } from "@/lib/platform/json";
import { fieldAt } from "@/lib/spec/paths";
import type { Reading } from "@/lib/spec/read";
import type { Blueprint } from "../blueprint";

/** Sets a default wherever the block or row around it exists, and returns the paths that it set. */
function fill(node: Json | undefined, keys: string[], value: Json | undefined, at: string): string[] {
  if (Array.isArray(node)) return node.flatMap((row, index) => fill(row, keys, value, joinPath(at, index)));
  const [key = "", ...rest] = keys;
  if (!isObject(node)) return [];
  if (rest.length > 0) return fill(node[key], rest, value, joinPath(at, key));
  if (node[key] !== undefined) return [];
  node[key] = value;
  return [joinPath(at, key)];
}

/** Adds the provider's defaults to the values, and returns their paths. */
export function addDefaults({ translation }: Blueprint, values: JsonObject): string[] {
  return Object.entries(translation?.defaults ?? {}).flatMap(([path, value]) =>
    fill(values, path.split("."), value, ""),
  );
}

/** Lists the fields that the reader filled with the wizard's initial value. */
export function assumedIn({ filled }: Reading, given: JsonObject): string[] {
  const paths = filled.filter(
    ({ path, field }) => field.control.kind !== "group" && get(given, path) === undefined,
  );
  const lists = paths.filter(({ field }) => field.control.kind === "list");
  return paths
    .map(({ path }) => path)
    .filter((path) => !lists.some((list) => path.startsWith(`${list.path}.`)));
}

/** Lists the empty required fields, apart from secrets and those that the account suggests. */
export function missingIn({ fields }: Blueprint, { issues }: Reading, given: JsonObject): string[] {
  return issues.flatMap(({ code, path }) => {
    const field = code === "required" && get(given, path) === undefined && fieldAt(fields, path);
    return field && !field.suggested && field.control.kind !== "secret" ? path : [];
  });
}
