import { useSearchParams } from "next/navigation";

/** A piece of the page's state that lives in its address. */
export function useSearchParam(
  name: string,
  history: "pushState" | "replaceState" = "pushState",
): [string | undefined, (value: string | undefined) => void] {
  function set(value: string | undefined): void {
    const url = new URL(location.href);
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
    window.history[history](null, "", url);
  }
  return [useSearchParams().get(name) ?? undefined, set];
}
