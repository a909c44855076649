import * as z from "zod";
import type { WorkerNode } from "@/lib/clouds/controls";
import { withoutConsent } from "@/lib/clouds/pods";
import { AppError } from "@/lib/platform/errors";
import { typedNumber } from "@/lib/platform/input";
import { DRAIN_MINUTES } from "../core/names";
import { type OpenWorkload, supported } from "../store/open-workload";
import { riskProblem } from "./pods-at-risk";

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

/** Each step looks again, for the pods that come later. */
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
