import * as z from "zod";
import type { Context } from "@/lib/context";
import { AppError } from "@/lib/errors";
import { parseInput } from "@/lib/input";
import { type StartedRun, startRun } from "@/lib/runs/start-run";
import { authorize } from "@/lib/teams/roles";
import { mayHaveResources } from "./status";
import { teamDeployment, unprotected } from "./store";

export const DestroyRequest = z.object({ deploymentId: z.string(), keepStorage: z.boolean() });

export async function planDestroy(ctx: Context, raw: unknown): Promise<StartedRun> {
  authorize(ctx.actor, "deploy");
  const { deploymentId, keepStorage } = parseInput(DestroyRequest, raw);
  return ctx.db.transaction(async (tx) => {
    const { status, appliedRevision } = unprotected(await teamDeployment(tx, ctx.actor.teamId, deploymentId));
    if (!mayHaveResources(status) || !appliedRevision) throw new AppError("nothingToDestroy");
    return startRun(ctx, tx, { deploymentId, kind: "destroy", revision: appliedRevision, keepStorage });
  });
}
