import { eq } from "drizzle-orm";
import * as z from "zod";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { Failure } from "@/lib/engine/types";
import { Id, operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { toDeployment } from "../access/relations";
import { withScriptsAsText } from "../core/scripts";
import { editRequest } from "../deployments/edit-request";
import { getEditable } from "../deployments/get-deployment";
import { planDeployment } from "../deployments/plan-deployment";
import type { StartedRun } from "../runs/start-run";
import { lockDeployment, teamDeployment } from "../store/deployments";
import { type DriftedResource, drifts } from "../tables";
import { queueDriftCheck } from "./queue";

export interface DriftView {
  checking: boolean;
  checkedAt: string | undefined;
  /** In each change, `before` is the cloud's value and `after` the spec's. */
  resources: DriftedResource[];
  canAccept: boolean;
  failure: Failure | null;
}

export const getDrift = operation({
  route: "GET /deployments/{deploymentId}/drift",
  summary: "Get the last drift check",
  permission: "read",
  input: Id,
  async run({ db, actor }, deploymentId): Promise<DriftView> {
    const { id, status, blueprintId } = await teamDeployment({ db, actor }, deploymentId);
    const [drift] = await db.select().from(drifts).where(eq(drifts.deploymentId, id));
    const { askedAt, checkedAt, resources = [], accepted, failure = null } = drift ?? {};
    return {
      checking: status === "ready" && askedAt !== undefined && (!checkedAt || checkedAt < askedAt),
      checkedAt: checkedAt?.toISOString(),
      resources: withScriptsAsText(resources, await loadBlueprint(blueprintId)),
      canAccept: Boolean(accepted),
      failure,
    };
  },
});

export const requestDriftCheck = operation({
  route: "POST /deployments/{deploymentId}/drift",
  summary: "Check for drift now",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: Id,
  atomic: true,
  async run(ctx, deploymentId): Promise<void> {
    const { id, status } = await lockDeployment(ctx, deploymentId);
    if (status !== "ready") throw new AppError("notReady");
    await queueDriftCheck(ctx, id);
  },
});

/** Plans from the cloud's present values: back to the spec, or to a revision that has them. */
export const settleDrift = operation({
  route: "POST /deployments/{deploymentId}/drift/plan",
  summary: "Plan restoring the spec, or accepting the change",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: z.object({ deploymentId: z.string(), way: z.enum(["restore", "accept"]) }),
  async run(ctx, { deploymentId, way }): Promise<StartedRun> {
    const editable = await getEditable(ctx, { id: deploymentId });
    const [drift] = await ctx.db.select().from(drifts).where(eq(drifts.deploymentId, editable.deployment.id));
    const spec = way === "restore" ? editable.spec : drift?.accepted;
    if (!spec) throw new AppError("nothingToAccept");
    return planDeployment(ctx, { ...editRequest(editable, spec), refresh: true });
  },
});
