import { createHash } from "node:crypto";

/** A number from 0 up to 1 that depends only on its arguments, so that the Sandbox's market is the same everywhere. */
export function noise(...seed: (string | number)[]): number {
  return createHash("sha256").update(seed.join("/")).digest().readUInt32BE() / 2 ** 32;
}

/** A stable made-up id. */
export function idFrom(prefix: string, ...seed: string[]): string {
  return prefix + createHash("sha256").update(seed.join("/")).digest("hex").slice(0, 16);
}
