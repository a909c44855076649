import { useSyncExternalStore } from "react";

function onHashChange(notify: () => void): () => void {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

/** The code after the `#` of a one-time link: null if there is none, and empty until the browser has said. */
export function useLinkCode(): string | null {
  return useSyncExternalStore(
    onHashChange,
    () => new URLSearchParams(location.hash.slice(1)).get("code"),
    () => "",
  );
}
