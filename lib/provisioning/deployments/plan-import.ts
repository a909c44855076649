import { differenceInDays } from "date-fns";
import { pick } from "es-toolkit";
import type * as z from "zod";
import { lockAccount } from "@/lib/identity/accounts/access";
import { type Context, inTransaction } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { AppError, invalid } from "@/lib/platform/errors";
import { TypedText } from "@/lib/platform/input";
import { DeploymentName } from "../core/deployment-name";
import { expiring, GRACE_DAYS } from "../core/expiry-times";
import { bindingOn } from "../core/policy";
import { policyOf } from "../guardrails/team-policy";
import { type StartedRun, startRun } from "../runs/start-run";
import { deploymentManaging, forgottenDeploymentWith } from "../store/claims";
import { updateDeployment } from "../store/deployments";
import { saveRevision } from "../store/revisions";
import { createDeployment, PLACEMENT } from "./create-deployment";
import { openProposal, Proposal } from "./proposal";

const ImportRequest = Proposal.pick({
  blueprintId: true,
  accountId: true,
  region: true,
  expiresInDays: true,
}).extend({
  name: DeploymentName,
  resourceId: TypedText.min(1, "required").max(512),
});

/** A starter must be called in a transaction. */
export type RunStarter = (ctx: Context) => Promise<StartedRun>;

/** Asks the cloud all that the import needs, so that its transaction does not wait for that. */
export async function prepareImport(
  ctx: Context,
  request: z.output<typeof ImportRequest>,
): Promise<RunStarter> {
  const { blueprint, catalog, terms } = await openProposal(ctx, { ...request, spec: {} });
  const picked = (await catalog.list({ list: blueprint.adoption.list })).find(
    ({ value }) => value === request.resourceId,
  );
  if (!picked)
    throw invalid([{ path: "resourceId", code: "notOffered", params: { value: request.resourceId } }]);
  const imports = await blueprint.adoption.resources(picked, catalog);
  const key = await ctx.newStackKey();
  return async (ctx) => {
    await lockAccount(ctx, request.accountId);
    const name = await deploymentManaging(ctx.db, ctx.actor.teamId, imports);
    if (name) throw new AppError("alreadyManaged", { params: { name } });
    const deploymentId = await createDeployment(ctx, request.blueprintId, pick(request, PLACEMENT), key);
    // Forgetting a deployment and importing it again must not shed the team's rules.
    const former = await forgottenDeploymentWith(ctx.db, ctx.actor.teamId, imports);
    const required =
      bindingOn(await policyOf(ctx.db, ctx.actor.teamId), ctx.actor.role).expiry.effect !== "off";
    const expiry = required &&
      !terms.expiresAt &&
      former?.expiresAt && {
        ...expiring(former.expiresAt),
        lifetimeDays: Math.max(GRACE_DAYS, differenceInDays(former.expiresAt, new Date())),
      };
    await updateDeployment(ctx.db, deploymentId, { ...terms, ...expiry, lock: former?.lock ?? null });
    const revision = await saveRevision(ctx, deploymentId, blueprint, {}, undefined);
    return startRun(ctx, { deploymentId, kind: "import", revision, imports });
  };
}

/** Starts reading something that exists into a new deployment. It is adopted only when the run is confirmed. */
export const planImport = operation({
  route: "POST /imports",
  summary: "Plan adopting what exists",
  permission: "operate",
  input: ImportRequest,
  async run(ctx, request): Promise<StartedRun> {
    return inTransaction(ctx, await prepareImport(ctx, request));
  },
});
