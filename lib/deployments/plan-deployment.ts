import { isEqual, pick } from "es-toolkit";
import * as z from "zod";
import { teamAccount } from "@/lib/accounts/access";
import { audit } from "@/lib/audit/audit";
import { priceOf } from "@/lib/blueprints/price";
import type { Context } from "@/lib/context";
import { nameTaken } from "@/lib/db/conflicts";
import type { Db } from "@/lib/db/connection";
import { AppError, invalid } from "@/lib/errors";
import { requireUnblocked } from "@/lib/guardrails/findings";
import { parseInput } from "@/lib/input";
import { expiring } from "@/lib/lifecycle/expiry";
import { type StartedRun, startRun } from "@/lib/runs/start-run";
import { isError } from "@/lib/spec/issues";
import { restoreSecrets } from "@/lib/spec/secrets";
import { createDeployment, type Placement, PLACEMENT } from "./create-deployment";
import { DeploymentName } from "./name";
import { openProposal, Proposal } from "./proposal";
import { revisionOf, saveRevision, secretsOf } from "./revisions";
import { teamDeployment, updateDeployment } from "./store";

export const PlanRequest = Proposal.extend({
  name: DeploymentName,
  /** Plans from the cloud's present values, not from those last recorded. */
  refresh: z.boolean().optional(),
  /** The revision that the wizard opened. Its secrets are kept where the spec holds their placeholder. */
  basedOn: z.int32().positive().optional(),
});

export type PlanRequest = z.input<typeof PlanRequest>;

/** Name, account and region can change only until something has been applied. */
async function placeDeployment(
  { actor }: Context,
  tx: Db,
  id: string,
  placement: Placement,
): Promise<string> {
  const deployment = await teamDeployment(tx, actor.teamId, id);
  if (isEqual(pick(deployment, PLACEMENT), placement)) return id;
  if (deployment.status !== "draft") throw new AppError("placementFixed");
  await updateDeployment(tx, id, placement);
  await audit(tx, actor, "deployment.update", id, placement);
  return id;
}

/** Saves a spec as a new or changed deployment and starts planning it. Nothing is applied until the run is confirmed. */
export async function planDeployment(ctx: Context, raw: unknown): Promise<StartedRun> {
  const request = parseInput(PlanRequest, raw);
  const { blueprint, catalog, deployment, spec, running, terms, check, guard } = await openProposal(
    ctx,
    request,
  );
  const base =
    deployment && (await revisionOf(ctx.db, deployment.id, request.basedOn ?? deployment.appliedRevision));
  const reading = blueprint.read(
    restoreSecrets(blueprint.fields, spec, base ? secretsOf(ctx.vault, base) : {}),
    running,
  );
  const issues = reading.issues.some(isError) ? reading.issues : (await check(reading)).issues;
  if (issues.some(isError)) throw invalid(issues.filter(isError));

  requireUnblocked(
    await guard({ spec: reading.values, price: await priceOf(blueprint, reading.values, catalog) }),
  );

  const placement = pick(request, PLACEMENT);
  return ctx.db
    .transaction(async (tx) => {
      await teamAccount(tx, ctx.actor.teamId, request.accountId);
      const deploymentId = deployment
        ? await placeDeployment(ctx, tx, deployment.id, placement)
        : await createDeployment(ctx, tx, request.blueprintId, placement);
      if (!deployment?.liveRevision)
        await updateDeployment(tx, deploymentId, { ...terms, ...expiring(terms.expiresAt) });
      const revision = await saveRevision(ctx, tx, deploymentId, blueprint, reading.values, base);
      return startRun(ctx, tx, { deploymentId, kind: "deploy", revision, refresh: request.refresh });
    })
    .catch(nameTaken("deployments_name"));
}
