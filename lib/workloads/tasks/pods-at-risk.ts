import type { PodsAtRisk } from "@/lib/clouds/controls";
import type { Problem } from "@/lib/platform/errors";
import { nameList } from "../core/name-list";

/** Names the pods of these nodes, if they have any. */
export function riskProblem(nodes: PodsAtRisk[]): Problem | undefined {
  const unmanaged = nodes.flatMap((node) => node.unmanaged);
  const localData = nodes.flatMap((node) => node.localData);
  if (unmanaged.length + localData.length === 0) return undefined;
  return {
    code: "podsAtRisk",
    params: {
      unmanaged: nameList(unmanaged),
      unmanagedCount: unmanaged.length,
      localData: nameList(localData),
      localDataCount: localData.length,
    },
  };
}
