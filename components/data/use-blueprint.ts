import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useMessages } from "next-intl";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { loadBlueprint } from "@/lib/blueprints/registry";

export function useBlueprint(id: string): UseQueryResult<Blueprint> {
  return useQuery({ queryKey: ["blueprint", id], queryFn: () => loadBlueprint(id), staleTime: "static" });
}

export function useBlueprintTitle(id: string): string {
  return useMessages().blueprints[id]?.title ?? id;
}
