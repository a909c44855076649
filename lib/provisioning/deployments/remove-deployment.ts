import { audit } from "@/lib/identity/audit/audit";
import { Id, operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { mayHaveResources } from "../core/deployment-status";
import { discardOpenPlan } from "../runs/start-run";
import { lockDeployment, updateDeployment } from "../store/deployments";

/** Takes an empty deployment off the list and frees its name. Its history stays in the database. */
export const removeDeployment = operation({
  route: "DELETE /deployments/{deploymentId}",
  summary: "Take a deployment without resources off the list",
  permission: "deploy",
  input: Id,
  async run(ctx, deploymentId): Promise<void> {
    await ctx.db.transaction(async (tx) => {
      const { id, name, status } = await lockDeployment(tx, ctx.actor.teamId, deploymentId);
      if (mayHaveResources(status)) throw new AppError("hasResources");
      await discardOpenPlan(ctx, tx, id);
      await updateDeployment(tx, id, { removedAt: new Date() });
      await audit(tx, ctx.actor, "deployment.remove", id, { name });
    });
  },
});
