import { mapValues } from "es-toolkit";
import { isObject, type Json, type JsonObject } from "@/lib/json";

/** The key by which Pulumi marks an object as a secret or another special value. */
const SIGNATURE = "4dabf18193072939515e22adb298388d";

export function isSecret(value: Json | undefined): boolean {
  return value === "[secret]" || (isObject(value) && SIGNATURE in value);
}

function scrub(value: Json | undefined, known: string[]): Json | undefined {
  if (typeof value === "string") return known.includes(value) ? undefined : value;
  if (Array.isArray(value)) return value.map((item) => scrub(item, known) ?? null);
  if (!isObject(value)) return value;
  if (!isSecret(value)) return withoutSecrets(value, known);
  const opened: Json = JSON.parse(String(value.plaintext ?? null));
  return typeof opened === "object" ? scrub(opened, known) : undefined;
}

/** Drops secret values from opened state. A secret block, such as a login, keeps its other members. */
export function withoutSecrets(properties: JsonObject, known: string[]): JsonObject {
  return mapValues(properties, (value) => scrub(value, known));
}
