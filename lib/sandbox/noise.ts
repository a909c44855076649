import { createHash } from "node:crypto";

/** Returns a number in [0, 1) that depends only on the seed, so every installation has the same market. */
export function noise(...seed: (string | number)[]): number {
  return createHash("sha256").update(seed.join("/")).digest().readUInt32BE() / 2 ** 32;
}

/** A stable made-up id. */
export function idFrom(prefix: string, ...seed: string[]): string {
  return prefix + createHash("sha256").update(seed.join("/")).digest("hex").slice(0, 16);
}
