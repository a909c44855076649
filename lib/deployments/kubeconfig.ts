import * as z from "zod";
import { teamAccount } from "@/lib/accounts/access";
import { audit } from "@/lib/audit/audit";
import { catalogFor } from "@/lib/catalog/catalog";
import type { Context } from "@/lib/context";
import { found } from "@/lib/errors";
import { parseInput } from "@/lib/input";
import { authorize } from "@/lib/teams/roles";
import { getConnectHints } from "./get-deployment";
import { teamDeployment } from "./store";

// The duration is required because without one the cloud issues a certificate that lasts for years.
export const KubeconfigRequest = z.object({
  deploymentId: z.string(),
  minutes: z.int().min(15).max(4320),
  privateAddress: z.boolean(),
});

/** It goes to the caller alone, and is stored nowhere. */
export async function issueKubeconfig(ctx: Context, raw: unknown): Promise<string> {
  authorize(ctx.actor, "deploy");
  const { deploymentId, ...request } = parseInput(KubeconfigRequest, raw);
  const { id, accountId, region } = await teamDeployment(ctx.db, ctx.actor.teamId, deploymentId);
  const hint = (await getConnectHints(ctx, id)).find(({ kubeconfigOf }) => kubeconfigOf);
  const clusterId = found(hint?.kubeconfigOf);
  request.privateAddress ||= Boolean(hint?.privateOnly);
  const account = await teamAccount(ctx.db, ctx.actor.teamId, accountId);
  const kubeconfig = await catalogFor(ctx, account, region).kubeconfig({ clusterId, ...request });
  await audit(ctx.db, ctx.actor, "deployment.kubeconfig", id, { clusterId, ...request });
  return kubeconfig;
}
