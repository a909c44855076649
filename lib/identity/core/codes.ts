import { createHash, randomBytes } from "node:crypto";
import { publicUrl, type Settings } from "@/lib/platform/settings";

export function newCode(): string {
  return randomBytes(24).toString("base64url");
}

/** A code is random, so a fast hash protects it. */
export function digest(code: string): string {
  return createHash("sha256").update(code).digest("hex");
}

/** A browser sends no fragment, so the code reaches no proxy's log. */
export function linkWithCode(settings: Settings, path: string, code: string): string {
  return `${publicUrl(settings)}${path}#code=${code}`;
}
