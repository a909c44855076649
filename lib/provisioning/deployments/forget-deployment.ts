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
  atomic: true,
  async run(ctx, { deploymentId, typedName }): Promise<void> {
    const { id, name, resources } = unprotected(await lockDeployment(ctx, deploymentId));
    requireTypedName(typedName, name);
    await discardOpenPlan(ctx, id);
    await updateDeployment(ctx.db, id, { removedAt: new Date() });
    await audit(ctx.db, ctx.actor, "deployment.forget", id, {
      name,
      resources: resources.map((resource) => ({ ...resource })),
    });
  },
});
