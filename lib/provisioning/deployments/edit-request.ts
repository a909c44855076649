import type { JsonObject } from "@/lib/platform/json";
import type { DeploymentSummary } from "../store/summaries";
import type { PlanRequest } from "./plan-deployment";

interface EditBase {
  deployment: DeploymentSummary;
  revision: number | null;
  replaces?: number;
}

/** Builds the request that plans another spec under the same name, account and region. */
export function editRequest({ deployment, revision, replaces }: EditBase, spec: JsonObject): PlanRequest {
  const { id: deploymentId, name, blueprintId, account, region } = deployment;
  const basedOn = revision ?? undefined;
  return { deploymentId, name, blueprintId, accountId: account.id, region, basedOn, replaces, spec };
}
