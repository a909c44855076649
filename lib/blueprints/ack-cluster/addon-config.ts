import { goJson } from "@/lib/platform/go-json";
import { isObject, type JsonObject, parseJson } from "@/lib/platform/json";

function parse(text: string): JsonObject | undefined {
  const value = parseJson(text);
  return isObject(value) ? value : undefined;
}

export function isAddonConfig(text: string): boolean {
  return parse(text) !== undefined;
}

/** The provider reads a configuration back as Go writes JSON, and plans an update for any other form. */
export function asGoJson(text: string): string {
  const config = parse(text);
  return config ? goJson(config) : text;
}
