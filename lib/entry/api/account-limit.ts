import { permittedAccount } from "@/lib/identity/accounts/access";
import type { Context } from "@/lib/identity/core/context";
import { AppError } from "@/lib/platform/errors";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { teamRun } from "@/lib/provisioning/store/runs";

/** A token that is limited to some accounts may call only the routes that are known to stay within them. */
export async function requireWithinAccounts(
  ctx: Context,
  { withinAccounts }: { withinAccounts?: boolean },
  { deploymentId, runId, accountId }: Record<string, string>,
): Promise<void> {
  if (!ctx.actor.token?.accountIds || withinAccounts) return;
  if (deploymentId) await teamDeployment(ctx, deploymentId);
  else if (runId) await teamDeployment(ctx, (await teamRun(ctx, runId)).deploymentId);
  else if (accountId) await permittedAccount(ctx, accountId);
  else throw new AppError("limitedToken");
}
