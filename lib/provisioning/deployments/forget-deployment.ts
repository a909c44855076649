import * as z from "zod";
import { audit } from "@/lib/identity/audit/audit";
import { operation } from "@/lib/identity/core/operation";
import { requireTypedName } from "../core/deployment-name";
import { discardOpenPlan } from "../runs/start-run";
import { lockDeployment, unprotected, updateDeployment } from "../store/deployments";

/** Takes a deployment off the list and leaves its resources running. The audit entry keeps their ids. */
export const forgetDeployment = operation({
  route: "POST /deployments/{deploymentId}/forget",
  summary: "Stop managing a deployment",
  permission: "deploy",
  input: z.object({ deploymentId: z.string(), typedName: z.string().max(200) }),
  async run(ctx, { deploymentId, typedName }): Promise<void> {
    await ctx.db.transaction(async (tx) => {
      const { id, name, resources } = unprotected(await lockDeployment(tx, ctx.actor.teamId, deploymentId));
      requireTypedName(typedName, name);
      await discardOpenPlan(ctx, tx, id);
      await updateDeployment(tx, id, { removedAt: new Date() });
      await audit(tx, ctx.actor, "deployment.forget", id, {
        name,
        resources: resources.map((resource) => ({ ...resource })),
      });
    });
  },
});
