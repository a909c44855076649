import * as z from "zod";
import { operation } from "@/lib/identity/core/operation";
import { requireTypedName } from "../core/typed-name";
import { discardOpenPlan } from "../runs/start-run";
import { lockDeployment, unprotected, updateDeployment } from "../store/deployments";
import { recordChange } from "../store/notify";

/** Takes a deployment off the list and leaves its resources running, outside every budget. The audit entry keeps their ids. */
export const forgetDeployment = operation({
  route: "POST /deployments/{deploymentId}/forget",
  summary: "Stop managing a deployment",
  permission: "operate",
  input: z.object({ deploymentId: z.string(), typedName: z.string().max(200) }),
  atomic: true,
  async run(ctx, { deploymentId, typedName }): Promise<void> {
    const deployment = unprotected(await lockDeployment(ctx, deploymentId));
    const { id, name, resources } = deployment;
    requireTypedName(typedName, name);
    await discardOpenPlan(ctx, id);
    await updateDeployment(ctx.db, id, { removedAt: new Date() });
    await recordChange(ctx, deployment, "deployment.forget", {
      name,
      resources: resources.map((resource) => ({ ...resource })),
    });
  },
});
