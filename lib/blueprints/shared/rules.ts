import { difference } from "es-toolkit";
import type { Issue } from "@/lib/platform/issues";

// Each rule gives an issue or false, for a list that `compact` then reduces to the issues.

export function notAbove(path: string, value = -Infinity, limit = Infinity): Issue | false {
  return value > limit && { path, code: "maxValue", params: { limit } };
}

export function notBelow(path: string, value = Infinity, limit = -Infinity): Issue | false {
  return value < limit && { path, code: "minValue", params: { limit } };
}

export function among(path: string, values: string[] = [], allowed: string[] = []): Issue | false {
  const [value] = difference(values, allowed);
  return value !== undefined && { path, code: "notAmongChosen", params: { value } };
}
