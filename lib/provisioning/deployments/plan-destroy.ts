import * as z from "zod";
import { operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { toDeployment } from "../access/relations";
import { mayHaveResources } from "../core/deployment-status";
import { type StartedRun, startRun } from "../runs/start-run";
import { lockDeployment, unprotected } from "../store/deployments";

export const planDestroy = operation({
  route: "POST /deployments/{deploymentId}/destroy",
  summary: "Plan destroying a deployment",
  permission: "deploy",
  relation: toDeployment("own"),
  input: z.object({ deploymentId: z.string(), keepStorage: z.boolean() }),
  atomic: true,
  async run(ctx, { deploymentId, keepStorage }): Promise<StartedRun> {
    const { status, appliedRevision } = unprotected(await lockDeployment(ctx, deploymentId));
    if (!mayHaveResources(status) || !appliedRevision) throw new AppError("nothingToDestroy");
    return startRun(ctx, { deploymentId, kind: "destroy", revision: appliedRevision, keepStorage });
  },
});
