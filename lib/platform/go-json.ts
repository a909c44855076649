import { stringify } from "safe-stable-stringify";
import type { Json } from "./json";

/** Go's encoder writes these as escapes. */
const ESCAPED = /[<>&\u2028\u2029]/g;

/** Writes JSON as Go does, with its keys in order. */
export function goJson(value: Json): string {
  return stringify(value).replace(ESCAPED, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
