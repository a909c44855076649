import { omit } from "es-toolkit";
import * as z from "zod";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { operation } from "@/lib/identity/core/operation";
import { JsonObjectInput } from "@/lib/platform/input";
import { toDeployment } from "../access/relations";
import type { StartedRun } from "../runs/start-run";
import { requireApplicable } from "./applicable";
import { editRequest } from "./edit-request";
import { getEditable } from "./get-deployment";
import { planDeployment, Until } from "./plan-deployment";

export const editDeployment = operation({
  route: "PATCH /deployments/{deploymentId}",
  summary: "Plan a change to the given top-level fields; null clears one",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: z.object({
    deploymentId: z.string(),
    spec: JsonObjectInput,
    until: Until.optional(),
    basedOn: z
      .int32()
      .positive()
      .optional()
      .describe(
        "The revision that you read. What has been applied since is kept; changing the same field is a conflict",
      ),
  }),
  async run(ctx, { deploymentId, spec, basedOn, until }): Promise<StartedRun> {
    const editable = await getEditable(ctx, { id: deploymentId, revision: basedOn });
    const edited = { ...editable.spec, ...spec };
    const blueprint = await loadBlueprint(editable.deployment.blueprintId);
    requireApplicable(blueprint, edited, editable.spec, editable.running);
    // `replaces` is left out, so that the edit is merged with whatever was applied after `basedOn`.
    return planDeployment(ctx, { ...editRequest(omit(editable, ["replaces"]), edited), until });
  },
});
