import { useSyncExternalStore } from "react";

/** False on the server, and in the browser until React has taken over the server's page. */
export function useHydrated(): boolean {
  return useSyncExternalStore(
    () => () => {},
    () => true,
    () => false,
  );
}
