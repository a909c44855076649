import * as z from "zod";
import { openCatalog } from "@/lib/identity/accounts/catalog";
import type { Context } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { authorize } from "@/lib/identity/core/roles";
import { found } from "@/lib/platform/errors";
import { requireRelation } from "../access/relations";
import { deploymentsManaging } from "../store/claims";
import { teamDeployment } from "../store/deployments";
import { recordChange } from "../store/notify";
import { getConnectHints } from "./get-deployment";

/** A kubeconfig has the rights of the account's key, not the caller's, and a pool's opens its whole cluster. */
async function mayEditCluster(ctx: Context, { deploymentId }: { deploymentId: string }): Promise<void> {
  const deployment = await teamDeployment(ctx, deploymentId);
  await requireRelation(ctx, deployment, "edit");
  const [cluster] = await deploymentsManaging(ctx.db, ctx.actor.teamId, [
    String(deployment.outputs.clusterId),
  ]);
  if (cluster) await requireRelation(ctx, cluster, "edit");
  else authorize(ctx.actor, "operate");
}

/** The kubeconfig goes to the caller alone, and is stored nowhere. */
export const issueKubeconfig = operation({
  route: "POST /deployments/{deploymentId}/kubeconfig",
  summary: "Issue a short-lived kubeconfig",
  permission: "deploy",
  relation: mayEditCluster,
  // The duration is required because without one the cloud issues a certificate that lasts for years.
  input: z.object({
    deploymentId: z.string(),
    minutes: z.int().min(15).max(4320),
    privateAddress: z.boolean(),
  }),
  secret: true,
  async run(ctx, { deploymentId, ...request }): Promise<{ kubeconfig: string }> {
    const deployment = await teamDeployment(ctx, deploymentId);
    const hint = (await getConnectHints(ctx, deployment.id)).find(({ kubeconfigOf }) => kubeconfigOf);
    const clusterId = found(hint?.kubeconfigOf);
    request.privateAddress ||= Boolean(hint?.privateOnly);
    const catalog = await openCatalog(ctx, deployment);
    const kubeconfig = await catalog.kubeconfig({ clusterId, ...request });
    await recordChange(ctx, deployment, "deployment.kubeconfig", { clusterId, ...request });
    return { kubeconfig };
  },
});
