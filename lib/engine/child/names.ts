import { resolve } from "node:path";
import { isObject, type Json } from "@/lib/json";
import type { ResourceName } from "../types";

export const PLAN_FILE = resolve("plan.json");

/** The key by which Pulumi marks an object as a secret or another special value. */
const SIGNATURE = "4dabf18193072939515e22adb298388d";

export function isSecret(value: Json | undefined): boolean {
  return value === "[secret]" || (isObject(value) && SIGNATURE in value);
}

/** Reads `urn:pulumi:stack::project::parent$type::name`. */
export function nameOf(urn: string): ResourceName {
  const [, , types = "", ...name] = urn.split("::");
  return { type: types.split("$").at(-1) ?? types, name: name.join("::") };
}

/** The stack and its providers are the engine's own bookkeeping. */
export function isCloudResource(urn: string): boolean {
  return !nameOf(urn).type.startsWith("pulumi:");
}
