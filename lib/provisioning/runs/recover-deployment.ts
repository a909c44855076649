import { Id, operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { StartedResource } from "../core/api-outputs";
import { lockDeployment } from "../store/deployments";
import { type StartedRun, startRun } from "./start-run";

/** Holds the state against the cloud and adopts what was made but never recorded. It changes nothing in the cloud. */
export const recoverDeployment = operation({
  route: "POST /deployments/{deploymentId}/recover",
  summary: "Find and adopt what an interrupted run made",
  permission: "deploy",
  input: Id,
  output: StartedResource,
  async run(ctx, id): Promise<StartedRun> {
    return ctx.db.transaction(async (tx) => {
      const { id: deploymentId, status, appliedRevision } = await lockDeployment(tx, ctx.actor.teamId, id);
      if (status !== "incomplete" || !appliedRevision) throw new AppError("nothingToRecover");
      return startRun(ctx, tx, { deploymentId, kind: "recover", revision: appliedRevision, refresh: true });
    });
  },
});
