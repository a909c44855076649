import { attempt } from "es-toolkit";
import { stringify } from "safe-stable-stringify";
import { isObject, type Json, type JsonObject } from "@/lib/platform/json";

/** Go's encoder writes these as escapes. */
const ESCAPED = /[<>&\u2028\u2029]/g;

function parse(text: string): JsonObject | undefined {
  const [, value] = attempt((): Json => JSON.parse(text));
  return isObject(value) ? value : undefined;
}

export function isAddonConfig(text: string): boolean {
  return parse(text) !== undefined;
}

/** The provider reads a configuration back in Go's spelling, and plans an update for as long as it is given another. */
export function inProviderSpelling(text: string): string {
  const config = parse(text);
  return config
    ? stringify(config).replace(ESCAPED, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`)
    : text;
}
