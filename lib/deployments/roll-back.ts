import * as z from "zod";
import type { Context } from "@/lib/context";
import { parseInput } from "@/lib/input";
import type { StartedRun } from "@/lib/runs/start-run";
import { authorize } from "@/lib/teams/roles";
import { editRequest } from "./edit-request";
import { getEditable } from "./get-deployment";
import { planDeployment } from "./plan-deployment";

export const RollBackRequest = z.object({ deploymentId: z.string(), revision: z.int32().positive() });

/** Plans an earlier revision as it was, secrets included. */
export async function planRollBack(ctx: Context, raw: unknown): Promise<StartedRun> {
  authorize(ctx.actor, "deploy");
  const { deploymentId: id, revision } = parseInput(RollBackRequest, raw);
  const editable = await getEditable(ctx, { id, revision });
  return planDeployment(ctx, editRequest(editable, editable.spec));
}
