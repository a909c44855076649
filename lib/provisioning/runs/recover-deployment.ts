import { Id, operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { toDeployment } from "../access/relations";
import { lockDeployment } from "../store/deployments";
import { type StartedRun, startRun } from "./start-run";

export const recoverDeployment = operation({
  route: "POST /deployments/{deploymentId}/recover",
  summary: "Find and adopt what an interrupted run made",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: Id,
  atomic: true,
  async run(ctx, id): Promise<StartedRun> {
    const { id: deploymentId, status, appliedRevision } = await lockDeployment(ctx, id);
    if (status !== "incomplete" || !appliedRevision) throw new AppError("nothingToRecover");
    return startRun(ctx, { deploymentId, kind: "recover", revision: appliedRevision, refresh: true });
  },
});
