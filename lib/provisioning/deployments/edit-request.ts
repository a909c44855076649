import type { JsonObject } from "@/lib/platform/json";
import type { DeploymentSummary } from "../store/summaries";
import type { PlanRequest } from "./plan-deployment";

/** What plans another spec for a deployment where it is. */
export function editRequest(
  { deployment, revision }: { deployment: DeploymentSummary; revision: number | null },
  spec: JsonObject,
): PlanRequest {
  const { id: deploymentId, name, blueprintId, account, region } = deployment;
  return {
    deploymentId,
    name,
    blueprintId,
    accountId: account.id,
    region,
    basedOn: revision ?? undefined,
    spec,
  };
}
