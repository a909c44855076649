import { addMinutes } from "date-fns";
import { eq } from "drizzle-orm";
import * as z from "zod";
import type { Context } from "@/lib/context";
import { drifts } from "@/lib/db/schema";
import { editRequest } from "@/lib/deployments/edit-request";
import { getEditable } from "@/lib/deployments/get-deployment";
import { planDeployment } from "@/lib/deployments/plan-deployment";
import { teamDeployment } from "@/lib/deployments/store";
import type { Failure } from "@/lib/engine/types";
import { AppError } from "@/lib/errors";
import { parseInput } from "@/lib/input";
import type { StartedRun } from "@/lib/runs/start-run";
import { authorize } from "@/lib/teams/roles";
import { type DriftedResource, queueDriftCheck } from "./check-drift";

export const SettleRequest = z.object({ deploymentId: z.string(), way: z.enum(["restore", "accept"]) });

/** A check that takes longer has been lost. */
const PATIENCE_MINUTES = 20;

export interface DriftView {
  checking: boolean;
  checkedAt: string | undefined;
  /** In each change, `before` is the cloud's value and `after` the spec's. */
  resources: DriftedResource[];
  canAccept: boolean;
  failure: Failure | null;
}

export async function getDrift({ db, actor }: Context, deploymentId: unknown): Promise<DriftView> {
  authorize(actor, "read");
  const { id } = await teamDeployment(db, actor.teamId, deploymentId);
  const [drift] = await db.select().from(drifts).where(eq(drifts.deploymentId, id));
  const { askedAt, checkedAt, resources = [], accepted, failure = null } = drift ?? {};
  const checking =
    askedAt !== undefined &&
    Number(checkedAt) < +askedAt &&
    addMinutes(askedAt, PATIENCE_MINUTES) > new Date();
  return { checking, checkedAt: checkedAt?.toISOString(), resources, canAccept: Boolean(accepted), failure };
}

export async function requestDriftCheck(ctx: Context, deploymentId: unknown): Promise<void> {
  authorize(ctx.actor, "deploy");
  await ctx.db.transaction(async (tx) => {
    const { id, status } = await teamDeployment(tx, ctx.actor.teamId, deploymentId);
    if (status !== "ready") throw new AppError("notReady");
    await queueDriftCheck(ctx, tx, id);
  });
}

/** Plans from the cloud's present values: back to the spec, or to a revision that has them. */
export async function settleDrift(ctx: Context, raw: unknown): Promise<StartedRun> {
  authorize(ctx.actor, "deploy");
  const { deploymentId, way } = parseInput(SettleRequest, raw);
  const editable = await getEditable(ctx, { id: deploymentId });
  const [drift] = await ctx.db.select().from(drifts).where(eq(drifts.deploymentId, editable.deployment.id));
  const spec = way === "restore" ? editable.spec : drift?.accepted;
  if (!spec) throw new AppError("nothingToAccept");
  return planDeployment(ctx, { ...editRequest(editable, spec), refresh: true });
}
