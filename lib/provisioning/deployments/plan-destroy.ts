import * as z from "zod";
import { operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { StartedResource } from "../core/api-outputs";
import { mayHaveResources } from "../core/deployment-status";
import { type StartedRun, startRun } from "../runs/start-run";
import { lockDeployment, unprotected } from "../store/deployments";

export const planDestroy = operation({
  route: "POST /deployments/{deploymentId}/destroy",
  summary: "Plan destroying a deployment",
  permission: "deploy",
  input: z.object({ deploymentId: z.string(), keepStorage: z.boolean() }),
  output: StartedResource,
  async run(ctx, { deploymentId, keepStorage }): Promise<StartedRun> {
    return ctx.db.transaction(async (tx) => {
      const { status, appliedRevision } = unprotected(
        await lockDeployment(tx, ctx.actor.teamId, deploymentId),
      );
      if (!mayHaveResources(status) || !appliedRevision) throw new AppError("nothingToDestroy");
      return startRun(ctx, tx, { deploymentId, kind: "destroy", revision: appliedRevision, keepStorage });
    });
  },
});
