import type { Json } from "@/lib/platform/json";

// While a file is read, a placeholder stands for each value that the file does not give.
// No stored text can hold a NUL, so a placeholder cannot be mistaken for a value, and every field refuses it.
const MARK = "\0";

/** Stands for a value that the file marks as secret. */
export const SECRET = `${MARK}sensitive(…)`;

/** Stands for a value that the file leaves out, and for which the provider has no default. */
export const NOT_GIVEN = MARK;

/** Makes a placeholder for a value that depends on something else, such as `var.size`. */
export function pending(reference: string): string {
  return MARK + reference;
}

/** Makes a placeholder for the id of a resource that the file has yet to create. */
export function pendingId(address: string): string {
  return `${MARK}${address}.id${MARK}`;
}

export function isPlaceholder(value: Json | undefined): value is `\0${string}` {
  return typeof value === "string" && value.startsWith(MARK);
}

export function isPendingId(value: Json | undefined): boolean {
  return isPlaceholder(value) && value.endsWith(`.id${MARK}`);
}

export function referenceIn(placeholder: string): string {
  return placeholder.replaceAll(MARK, "");
}

/** Makes a placeholder for a value that is computed from another placeholder. */
export function derivedFrom(placeholder: string): string {
  return pending(referenceIn(placeholder));
}

/** Finds a placeholder inside a value. A secret comes before the others. */
export function placeholderIn(value: Json | undefined): string | undefined {
  if (typeof value !== "object" || value === null) return isPlaceholder(value) ? value : undefined;
  const inside = Object.values(value).map(placeholderIn);
  return inside.includes(SECRET) ? SECRET : inside.find(Boolean);
}

/** Calls `conclude` if the values hold no placeholder, and otherwise gives a placeholder too. */
export function onceKnown(values: Json | undefined, conclude: () => Json): Json {
  const open = placeholderIn(values);
  return open ? derivedFrom(open) : conclude();
}
