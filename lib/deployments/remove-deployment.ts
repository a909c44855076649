import { audit } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import { AppError } from "@/lib/errors";
import { discardOpenPlan } from "@/lib/runs/start-run";
import { authorize } from "@/lib/teams/roles";
import { mayHaveResources } from "./status";
import { teamDeployment, updateDeployment } from "./store";

/** Takes an empty deployment off the list and frees its name. Its history stays in the database. */
export async function removeDeployment(ctx: Context, deploymentId: unknown): Promise<void> {
  authorize(ctx.actor, "deploy");
  await ctx.db.transaction(async (tx) => {
    const { id, name, status } = await teamDeployment(tx, ctx.actor.teamId, deploymentId);
    if (mayHaveResources(status)) throw new AppError("hasResources");
    await discardOpenPlan(ctx, tx, id);
    await updateDeployment(tx, id, { removedAt: new Date() });
    await audit(tx, ctx.actor, "deployment.remove", id, { name });
  });
}
