import { Id, operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { toDeployment } from "../access/relations";
import { mayHaveResources } from "../core/deployment-status";
import { discardOpenPlan } from "../runs/start-run";
import { lockDeployment, updateDeployment } from "../store/deployments";
import { leftBehindBy } from "../store/left-behind";
import { recordChange } from "../store/notify";

/** Takes an empty deployment off the list and frees its name. Its history stays in the database. */
export const removeDeployment = operation({
  route: "DELETE /deployments/{deploymentId}",
  summary: "Take a deployment without resources off the list",
  permission: "deploy",
  relation: toDeployment("own"),
  input: Id,
  atomic: true,
  async run(ctx, deploymentId): Promise<void> {
    const deployment = await lockDeployment(ctx, deploymentId);
    const { id, name, status } = deployment;
    if (mayHaveResources(status)) throw new AppError("hasResources");
    if ((await leftBehindBy(ctx.db, id)).length > 0) throw new AppError("leftBehind");
    await discardOpenPlan(ctx, id);
    await updateDeployment(ctx.db, id, { removedAt: new Date() });
    await recordChange(ctx, deployment, "deployment.remove", { name });
  },
});
