import type { Deployment } from "@/lib/db/schema";

export type DeploymentStatus = Deployment["status"];

export function mayHaveResources(status: DeploymentStatus): boolean {
  return status !== "draft" && status !== "destroyed";
}
