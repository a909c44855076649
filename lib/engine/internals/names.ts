import type { ResourceName } from "../types";

/** Reads `urn:pulumi:stack::project::parent$type::name`. */
export function nameOf(urn: string): ResourceName {
  const [, , types = "", ...name] = urn.split("::");
  return { type: types.split("$").at(-1) ?? types, name: name.join("::") };
}

/** The stack and its providers are the engine's own bookkeeping. */
export function isCloudResource(urn: string): boolean {
  return !nameOf(urn).type.startsWith("pulumi:");
}
