import { isEqual, mapValues } from "es-toolkit";
import { isObject, type Json, type JsonObject, leaves } from "@/lib/platform/json";

/** The engine writes this in place of a value that exists only after an earlier step. */
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

/** Bridged providers add bookkeeping such as `__defaults`. */
export function isBookkeeping(key: string): boolean {
  return key.startsWith("__");
}

/** To a provider, zero, false and the empty string are the same as unset. */
export function isAlike(one: Json | undefined, other: Json | undefined): boolean {
  const set = (value: Json | undefined): object =>
    Object.fromEntries(leaves(value).filter(([path, leaf]) => leaf && !path.split(".").some(isBookkeeping)));
  return isEqual(set(one), set(other));
}

/** Tells whether a later read only adds members to an earlier one, and changes no value or row. */
export function onlyAdds(before: Json | undefined, now: Json | undefined): boolean {
  if (Array.isArray(before) && Array.isArray(now))
    return before.length === now.length && before.every((row, index) => onlyAdds(row, now[index]));
  if (isObject(before) && isObject(now))
    return Object.keys(before).every((key) => isBookkeeping(key) || onlyAdds(before[key], now[key]));
  return isAlike(before, now);
}

/** Pulumi marks a secret or another special value with this key. */
const SIGNATURE = "4dabf18193072939515e22adb298388d";
const SECRET = "1b47061264138c4ac30d75fd1eb44270";

/** Writes a secret as a state file holds it. */
export function encryptedSecret(
  value: Json | undefined,
  encrypt: (text: string) => string,
): Record<string, string> {
  return { [SIGNATURE]: SECRET, ciphertext: encrypt(JSON.stringify(value)) };
}

export function isSecret(value: Json | undefined): boolean {
  return value === "[secret]" || (isObject(value) && SIGNATURE in value);
}

export function holdsSecret(value: Json | undefined): boolean {
  return isSecret(value) || (typeof value === "object" && Object.values(value ?? {}).some(holdsSecret));
}

/** Gives each secret its `plaintext`, as `pulumi stack export --show-secrets` does. */
export function withOpenedSecrets(
  properties: JsonObject,
  decrypt: (ciphertext: string) => string,
): JsonObject {
  return JSON.parse(JSON.stringify(properties), (_key, value: Json) =>
    isSecret(value) && isObject(value) && value.ciphertext
      ? { ...value, plaintext: decrypt(String(value.ciphertext)) }
      : value,
  );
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
