import * as z from "zod";
import { openCatalog } from "@/lib/identity/accounts/catalog";
import { operation } from "@/lib/identity/core/operation";
import { requireOperator } from "@/lib/identity/core/roles";
import { found } from "@/lib/platform/errors";
import { holdersOf } from "../store/claims";
import { mayChange, teamDeployment } from "../store/deployments";
import { recordChange } from "../store/notify";
import { getConnectHints } from "./get-deployment";

/** It goes to the caller alone, and is stored nowhere. */
export const issueKubeconfig = operation({
  route: "POST /deployments/{deploymentId}/kubeconfig",
  summary: "Issue a short-lived kubeconfig",
  permission: "deploy",
  // The duration is required because without one the cloud issues a certificate that lasts for years.
  input: z.object({
    deploymentId: z.string(),
    minutes: z.int().min(15).max(4320),
    privateAddress: z.boolean(),
  }),
  secret: true,
  async run(ctx, { deploymentId, ...request }): Promise<{ kubeconfig: string }> {
    const deployment = await teamDeployment(ctx, deploymentId);
    const { id, accountId, region } = deployment;
    const hint = (await getConnectHints(ctx, id)).find(({ kubeconfigOf }) => kubeconfigOf);
    const clusterId = found(hint?.kubeconfigOf);
    // A pool's kubeconfig opens its whole cluster.
    const [cluster] = await holdersOf(ctx.db, ctx.actor.teamId, [clusterId]);
    if (!cluster || !mayChange(ctx.actor, cluster)) requireOperator(ctx.actor);
    request.privateAddress ||= Boolean(hint?.privateOnly);
    const kubeconfig = await (
      await openCatalog(ctx, { accountId, region })
    ).kubeconfig({ clusterId, ...request });
    await recordChange(ctx, deployment, "deployment.kubeconfig", { clusterId, ...request });
    return { kubeconfig };
  },
});
