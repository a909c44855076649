import * as z from "zod";
import { audit } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import { parseInput } from "@/lib/input";
import { discardOpenPlan } from "@/lib/runs/start-run";
import { authorize } from "@/lib/teams/roles";
import { requireTypedName } from "./name";
import { teamDeployment, unprotected, updateDeployment } from "./store";

export const ForgetRequest = z.object({ deploymentId: z.string(), typedName: z.string().max(200) });

/** Takes a deployment off the list and leaves its resources running. The audit entry keeps their ids. */
export async function forgetDeployment(ctx: Context, raw: unknown): Promise<void> {
  authorize(ctx.actor, "deploy");
  const { deploymentId, typedName } = parseInput(ForgetRequest, raw);
  await ctx.db.transaction(async (tx) => {
    const { id, name, resources } = unprotected(await teamDeployment(tx, ctx.actor.teamId, deploymentId));
    requireTypedName(typedName, name);
    await discardOpenPlan(ctx, tx, id);
    await updateDeployment(tx, id, { removedAt: new Date() });
    await audit(tx, ctx.actor, "deployment.forget", id, {
      name,
      resources: resources.map((resource) => ({ ...resource })),
    });
  });
}
