import type { JsonObject } from "@/lib/json";
import type { PlanRequest } from "./plan-deployment";
import type { DeploymentSummary } from "./summaries";

/** What plans another spec for a deployment where it is. */
export function editRequest(
  { deployment, revision }: { deployment: DeploymentSummary; revision: number | null },
  spec: JsonObject,
): PlanRequest {
  const { id, name, blueprintId, account, region } = deployment;
  return {
    deploymentId: id,
    name,
    blueprintId,
    accountId: account.id,
    region,
    basedOn: revision ?? undefined,
    spec,
  };
}
