import { joinPath } from "@/lib/platform/issues";
import { isObject, type JsonObject } from "@/lib/platform/json";
import type { Field } from "./field";

/** This stands in a spec for a secret that the server holds. A client sends it back to keep the secret. */
export const STORED_SECRET = "(stored secret)";

/** Secrets are keyed by the path of their field. */
export type Secrets = Record<string, string>;

type Replace = (value: string, path: string) => string | undefined;

/** Passes every secret through `replace`, hidden fields' included. */
export function mapSecrets(
  fields: Record<string, Field>,
  values: JsonObject,
  replace: Replace,
  at = "",
): JsonObject {
  const result = { ...values };
  for (const [name, { control }] of Object.entries(fields)) {
    const value = values[name];
    const path = joinPath(at, name);
    if (control.kind === "secret" && value) result[name] = replace(String(value), path);
    if (control.kind === "group" && isObject(value))
      result[name] = mapSecrets(control.fields, value, replace, path);
  }
  return result;
}

export function splitSecrets(
  fields: Record<string, Field>,
  values: JsonObject,
): { spec: JsonObject; secrets: Secrets } {
  const secrets: Secrets = {};
  const spec = mapSecrets(fields, values, (value, path) => {
    secrets[path] = value;
    return STORED_SECRET;
  });
  return { spec, secrets };
}

/** A placeholder with no secret behind it becomes an empty field. */
export function restoreSecrets(
  fields: Record<string, Field>,
  spec: JsonObject,
  secrets: Secrets,
): JsonObject {
  return mapSecrets(fields, spec, (value, path) => (value === STORED_SECRET ? secrets[path] : value));
}
