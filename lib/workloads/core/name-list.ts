const NAMED = 20;

/** Shortens a list of names, because a large pool's pods would overfill a message. */
export function nameList(names: string[]): string {
  return [...names.slice(0, NAMED), ...(names.length > NAMED ? ["…"] : [])].join(", ");
}
