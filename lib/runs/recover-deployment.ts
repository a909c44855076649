import type { Context } from "@/lib/context";
import { teamDeployment } from "@/lib/deployments/store";
import { AppError } from "@/lib/errors";
import { authorize } from "@/lib/teams/roles";
import { type StartedRun, startRun } from "./start-run";

/** Holds the state against the cloud and adopts what was made but never recorded. It changes nothing in the cloud. */
export async function recoverDeployment(ctx: Context, id: unknown): Promise<StartedRun> {
  authorize(ctx.actor, "deploy");
  return ctx.db.transaction(async (tx) => {
    const { id: deploymentId, status, appliedRevision } = await teamDeployment(tx, ctx.actor.teamId, id);
    if (status !== "incomplete" || !appliedRevision) throw new AppError("nothingToRecover");
    return startRun(ctx, tx, { deploymentId, kind: "recover", revision: appliedRevision, refresh: true });
  });
}
