import type { Json } from "@/lib/platform/json";

// While a file is read, a placeholder stands for each value that the file does not give.
// No stored text can hold a NUL, so a placeholder cannot be mistaken for a value, and every field refuses it.
const MARK = "\0";

/** Stands for a value that the file marks as secret. */
export const SECRET = `${MARK}sensitive(…)`;

/** Stands for a value that the file leaves out, and for which the provider has no default. */
export const NOT_GIVEN = MARK;

/** Stands for a value that depends on something else, such as `var.size`. */
export function pending(reference: string): string {
  return MARK + reference;
}

/** Stands for the very id of a resource that the file has yet to make. */
export function pendingId(address: string): string {
  return `${MARK}${address}.id${MARK}`;
}

export function isPlaceholder(value: Json | undefined): value is `\0${string}` {
  return typeof value === "string" && value.startsWith(MARK);
}

export function isPendingId(value: Json | undefined): boolean {
  return isPlaceholder(value) && value.endsWith(`.id${MARK}`);
}

/** What a placeholder depends on. */
export function referenceIn(placeholder: string): string {
  return placeholder.replaceAll(MARK, "");
}

/** Stands for something that is worked out from a placeholder. */
export function derivedFrom(placeholder: string): string {
  return pending(referenceIn(placeholder));
}

/** The placeholder inside a value, if it has any. A secret comes before the others. */
export function placeholderIn(value: Json | undefined): string | undefined {
  if (typeof value !== "object" || value === null) return isPlaceholder(value) ? value : undefined;
  const inside = Object.values(value).map(placeholderIn);
  return inside.includes(SECRET) ? SECRET : inside.find(Boolean);
}

/** A conclusion from some values, which stays open while one of them is. */
export function onceKnown(values: Json | undefined, conclude: () => Json): Json {
  const open = placeholderIn(values);
  return open ? derivedFrom(open) : conclude();
}
