import * as z from "zod";
import { operation } from "@/lib/identity/core/operation";
import { toDeployment } from "../access/relations";
import type { StartedRun } from "../runs/start-run";
import { editRequest } from "./edit-request";
import { getEditable } from "./get-deployment";
import { planDeployment } from "./plan-deployment";

/** Plans an earlier revision as it was, secrets included. */
export const planRollBack = operation({
  route: "POST /deployments/{deploymentId}/rollback",
  summary: "Plan an earlier revision",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: z.object({ deploymentId: z.string(), revision: z.int32().positive() }),
  async run(ctx, { deploymentId: id, revision }): Promise<StartedRun> {
    const editable = await getEditable(ctx, { id, revision });
    return planDeployment(ctx, editRequest(editable, editable.spec));
  },
});
