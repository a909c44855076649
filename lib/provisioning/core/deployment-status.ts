export const DEPLOYMENT_STATUSES = ["draft", "ready", "incomplete", "storageKept", "destroyed"] as const;

export type DeploymentStatus = (typeof DEPLOYMENT_STATUSES)[number];

export function mayHaveResources(status: DeploymentStatus): boolean {
  return status !== "draft" && status !== "destroyed";
}

/** Tells whether machines may be running, so that timers and budgets have something to act on. */
export function isDeployed(status: DeploymentStatus): boolean {
  return status === "ready" || status === "incomplete";
}
