import { useSearchParams } from "next/navigation";

type History = "pushState" | "replaceState";
export type Filters = Record<string, string | undefined>;

export function setFilters(history: History, changes: Filters): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  window.history[history](null, "", url);
}

/** The part of the page's state that lives in its address. */
export function useFilters(history: History = "replaceState"): [Filters, (changes: Filters) => void] {
  return [Object.fromEntries(useSearchParams()), (changes) => setFilters(history, changes)];
}

export function useSearchParam(
  name: string,
  history: History = "pushState",
): [string | undefined, (value: string | undefined) => void] {
  const [filters, set] = useFilters(history);
  return [filters[name], (value) => set({ [name]: value })];
}

/** Gives the name of the open dialog, which lives in the address. */
export function useDialog(): string | undefined {
  return useSearchParam("dialog")[0];
}

export function openDialog(name: string): void {
  setFilters("replaceState", { dialog: name });
}

export function closeDialog(): void {
  setFilters("replaceState", { dialog: undefined });
}
