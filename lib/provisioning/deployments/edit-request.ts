import type { JsonObject } from "@/lib/platform/json";
import type { DeploymentSummary } from "../store/summaries";
import type { PlanRequest } from "./plan-deployment";

/** What plans another spec for a deployment where it is. */
export function editRequest(
  {
    deployment,
    revision,
    replaces,
  }: { deployment: DeploymentSummary; revision: number | null; replaces?: number },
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
    replaces,
    spec,
  };
}
