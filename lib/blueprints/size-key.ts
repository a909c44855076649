import type { ScalableSize } from "./blueprint";

/** The key names a queue and not its place in the list, which an edit can change. */
export function sizeKey({ path, of }: ScalableSize): string {
  return of ? `${of}/${path.split(".").at(-1)}` : path;
}
