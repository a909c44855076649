import { createHash, randomBytes } from "node:crypto";
import { publicUrl, type Settings } from "@/lib/platform/settings";

export function newCode(): string {
  return randomBytes(24).toString("base64url");
}

/** A code is long and random, so a fast hash is enough to protect it. */
export function digest(code: string): string {
  return createHash("sha256").update(code).digest("hex");
}

/** The code is in the fragment, which a browser never sends, so it appears in no proxy's log. */
export function linkWithCode(settings: Settings, path: string, code: string): string {
  return `${publicUrl(settings)}${path}#code=${code}`;
}
