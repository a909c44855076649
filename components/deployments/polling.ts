import type { DeploymentSummary } from "@/lib/deployments/summaries";
import { isBusy } from "@/lib/runs/status";

/** Quick while something is changing, slow otherwise. */
export function pollInterval(deployments: DeploymentSummary[]): number {
  return deployments.some(({ openRun }) => openRun && isBusy(openRun.status)) ? 2000 : 15_000;
}
