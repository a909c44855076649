import { can } from "@/lib/identity/core/roles";
import { useRead } from "./use-read";

/** Those who may deploy. */
export function useDeployers(): (readonly [id: string, name: string])[] {
  return (useRead("listMembers", null).data ?? [])
    .filter(({ role }) => can(role, "deploy"))
    .map(({ id, name }) => [id, name] as const);
}
