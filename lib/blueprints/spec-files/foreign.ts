import type { Json, JsonObject } from "@/lib/platform/json";

/** A resource as another tool or a cloud's API writes it. */
export interface ForeignResource {
  /** Terraform's or Pulumi's name for its type. */
  type: string;
  /** Leads the paths in the notes. */
  address: string;
  properties: JsonObject;
  name?: string;
  id?: string;
  region?: string;
  /** Terraform's own `count`. */
  copies?: Json;
  /** It is a record of what exists, in which zero and false stand for "not set". */
  recorded?: boolean;
}

// No stored text can hold a NUL, so these cannot be mistaken for values.
const MARK = "\0";

/** Takes the place of a value that the file marks as secret. */
export const SECRET = MARK;

/** Takes the place of a value that comes from elsewhere. */
export function pending(reference: string): string {
  return MARK + reference;
}

/** What a placeholder stands for: a reference, or the empty text for a secret. Nothing for a value. */
export function referenceIn(value: Json | undefined): string | undefined {
  return typeof value === "string" && value.startsWith(MARK) ? value.slice(1) : undefined;
}
