import { type Context, inTransaction } from "@/lib/identity/core/context";
import { AppError } from "@/lib/platform/errors";
import { requireTypedName } from "../core/typed-name";
import type { Verdict } from "../core/verdict";
import { lockDeployment } from "../store/deployments";
import type { Deployment } from "../tables";
import { lockBudgets } from "./budgets";
import type { Change } from "./change";
import { judge } from "./judge";

/** Each step is given the transaction, and the deployment as it is under its lock. */
interface Passage<Result> {
  typedName?: string;
  /** This step asks no cloud, because it runs under the lock. The caller reads what it needs before. */
  describe(ctx: Context, deployment: Deployment): Promise<Change>;
  /** Stores the change and its audit entry, for the worker to act on. */
  record(ctx: Context, deployment: Deployment): Promise<Result>;
  /** Takes the place of the refusal, where nothing but an approval is missing. */
  askForApproval?(ctx: Context, deployment: Deployment, verdict: Verdict): Promise<Result>;
}

/** Whatever can start, stop or delete a machine goes through here. A refusal has changed nothing. */
export function passGate<Result>(
  ctx: Context,
  deploymentId: string,
  { typedName = "", describe, record, askForApproval }: Passage<Result>,
): Promise<Result> {
  return inTransaction(ctx, async (ctx) => {
    const deployment = await lockDeployment(ctx, deploymentId);
    await lockBudgets(ctx.db, deployment.teamId);
    const change = await describe(ctx, deployment);
    const verdict = await judge(ctx, change);

    const blocker = verdict.blockers.find(({ code }) => !askForApproval || code !== "needsApproval");
    if (blocker) throw new AppError(blocker.code, blocker);
    if (change.needsName || (deployment.protected && change.deletes === "nodesToReplace"))
      requireTypedName(typedName, deployment.name);
    return verdict.blockers.length > 0 && askForApproval
      ? askForApproval(ctx, deployment, verdict)
      : record(ctx, deployment);
  });
}
