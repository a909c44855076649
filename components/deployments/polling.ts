import { isBusy } from "@/lib/provisioning/core/run-states";
import type { DeploymentSummary } from "@/lib/provisioning/store/summaries";

/** Quick while something is changing, slow otherwise. */
export function pollInterval(deployments: DeploymentSummary[]): number {
  return deployments.some(({ openRun }) => openRun && isBusy(openRun.status)) ? 2000 : 15_000;
}

/** For what only a collection changes. */
export const OVERVIEW_POLLING = { refetchInterval: 10_000 };
