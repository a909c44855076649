import * as z from "zod";
import { openCatalog } from "@/lib/identity/accounts/catalog";
import { audit } from "@/lib/identity/audit/audit";
import { operation } from "@/lib/identity/core/operation";
import { found } from "@/lib/platform/errors";
import { teamDeployment } from "../store/deployments";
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
    const { id, accountId, region } = await teamDeployment(ctx, deploymentId);
    const hint = (await getConnectHints(ctx, id)).find(({ kubeconfigOf }) => kubeconfigOf);
    const clusterId = found(hint?.kubeconfigOf);
    request.privateAddress ||= Boolean(hint?.privateOnly);
    const kubeconfig = await (
      await openCatalog(ctx, { accountId, region })
    ).kubeconfig({ clusterId, ...request });
    await audit(ctx.db, ctx.actor, "deployment.kubeconfig", id, { clusterId, ...request });
    return { kubeconfig };
  },
});
