const NAMED = 20;

/** For a message, which a large pool's pods would overfill. */
export function nameList(names: string[]): string {
  return [...names.slice(0, NAMED), ...(names.length > NAMED ? ["…"] : [])].join(", ");
}
