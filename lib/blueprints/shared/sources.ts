import { pickBy } from "es-toolkit";
import type { Catalog, Option } from "@/lib/clouds/types";
import { isObject, type Json } from "@/lib/platform/json";
import type { Scope, Source } from "@/lib/spec/field";

type Params = Record<string, Json | undefined>;

function strings(params: Params): Record<string, string> {
  const given = pickBy(params, (value) => value !== undefined && !isObject(value));
  return Object.fromEntries(Object.entries(given).map(([name, value]) => [name, String(value)]));
}

/** Names a picker's catalog list. The picker waits for every value of `needs`, but not of `narrows`. */
export function from(
  list: string,
  needs: (scope: Scope) => Params = () => ({}),
  narrows: (scope: Scope) => Params = () => ({}),
): Source {
  return (scope) => {
    const needed = needs(scope);
    if (Object.values(needed).includes(undefined)) return undefined;
    return { list, params: strings({ ...needed, ...narrows(scope) }) };
  };
}

/** Looks a value up in a catalog list. Without a value, the account is not asked. */
export async function findOption(
  catalog: Catalog,
  list: string,
  value: Json | undefined,
  params?: Record<string, string>,
): Promise<Option | undefined> {
  return value ? (await catalog.list({ list, params })).find((option) => option.value === value) : undefined;
}
