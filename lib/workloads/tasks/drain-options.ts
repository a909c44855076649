import * as z from "zod";
import type { PodsAtRisk, WorkerNode } from "@/lib/clouds/controls";
import { withoutConsent } from "@/lib/clouds/pods";
import { AppError, type Problem } from "@/lib/platform/errors";
import { typedNumber } from "@/lib/platform/input";
import { nameList } from "../core/name-list";
import { DRAIN_MINUTES } from "../core/names";
import { type OpenWorkload, supported } from "../store/open-workload";

export const DrainOptions = z.object({
  deleteUnmanagedPods: z
    .boolean()
    .default(false)
    .describe("For a pool: agrees to lose the pods that have no controller"),
  deleteLocalData: z
    .boolean()
    .default(false)
    .describe("For a pool: agrees to lose the data in pods' emptyDir volumes"),
  timeoutMinutes: typedNumber(z.int().min(10).max(10_080))
    .default(DRAIN_MINUTES)
    .describe("For a pool: how long each stage may take, such as draining a batch"),
});

/** This check is only the first, because each step looks again for pods that come later. */
export async function requirePodConsent(
  { controls }: OpenWorkload,
  nodes: WorkerNode[],
  options: z.infer<typeof DrainOptions>,
): Promise<void> {
  const inside = await supported(controls.kubernetes).nodes();
  const atRisk = nodes.flatMap(({ name }) => inside.get(name)?.atRisk ?? []);
  const problem = riskProblem(atRisk.map((pods) => withoutConsent(pods, options)));
  if (problem) throw new AppError(problem.code, { params: problem.params });
}

/** Names the pods that a drain would lose, if there are any. */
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
