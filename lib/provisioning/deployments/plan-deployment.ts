import { isEmptyObject, isEqual, pick } from "es-toolkit";
import * as z from "zod";
import { priceOf } from "@/lib/blueprints/quote-price";
import { lockAccount } from "@/lib/identity/accounts/access";
import { audit } from "@/lib/identity/audit/audit";
import { type Context, inTransaction } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { dayOf } from "@/lib/platform/calendar";
import { AppError, found, invalid } from "@/lib/platform/errors";
import { Moment } from "@/lib/platform/input";
import { isError } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { withoutPaths } from "@/lib/spec/references";
import { restoreSecrets } from "@/lib/spec/secrets";
import { DeploymentName } from "../core/deployment-name";
import { changedSizes } from "../core/sizes";
import { type StartedRun, startRun } from "../runs/start-run";
import { allocate } from "../store/allocations";
import { lockDeployment, teamDeployment, updateDeployment } from "../store/deployments";
import { saveRevision } from "../store/revisions";
import type { Deployment, Revision } from "../tables";
import { createDeployment, PLACEMENT, type Placement } from "./create-deployment";
import { type OpenedProposal, openProposal, Proposal, toProposalAndFoundations } from "./proposal";
import { rebased } from "./rebase";

export const Until = Moment.refine((time) => Date.parse(time) > Date.now(), "inThePast").describe(
  "When the sizes that this changes go back by themselves",
);

export const PlanRequest = Proposal.extend({
  name: DeploymentName,
  /** The plan starts from the cloud's present values, not from those last recorded. */
  refresh: z.boolean().optional(),
  /** This revision was edited. Its secrets are kept where the spec holds their placeholder. */
  basedOn: z.int32().positive().optional(),
  /** This revision was applied when the edit began, if that is a later one than `basedOn`. */
  replaces: z.int32().positive().optional(),
  until: Until.optional(),
});

export type PlanRequest = z.input<typeof PlanRequest>;

/** Name, account and region can change only until something has been applied. */
async function placeDeployment(
  { db, actor }: Context,
  { id, appliedRevision }: Deployment,
  placement: Placement,
): Promise<string> {
  const deployment = await lockDeployment({ db, actor }, id);
  if (deployment.appliedRevision !== appliedRevision) throw new AppError("editConflict");
  if (isEqual(pick(deployment, PLACEMENT), placement)) return id;
  if (deployment.status !== "draft") throw new AppError("placementFixed");
  await updateDeployment(db, id, placement);
  await audit(db, actor, "deployment.update", id, placement);
  return id;
}

export interface CheckedRequest {
  deployment: Deployment | undefined;
  /** The spec was edited from this revision. */
  base: Revision | undefined;
  proposal: OpenedProposal;
  /** These are the spec's clean values, with its secrets. */
  values: JsonObject;
}

/** Refuses a spec that is faulty, or that the account could not build. The account is not asked about the `unknown` paths. */
export async function checkRequest(
  ctx: Context,
  request: z.output<typeof PlanRequest>,
  unknown: string[] = [],
): Promise<CheckedRequest> {
  const deployment = request.deploymentId ? await teamDeployment(ctx, request.deploymentId) : undefined;
  const edit = deployment && (await rebased(ctx, deployment, request));
  const proposal = await openProposal(ctx, { ...request, spec: edit?.spec ?? request.spec }, deployment);
  const { blueprint, spec, running, check } = proposal;
  const reading = blueprint.read(restoreSecrets(blueprint.fields, spec, {}), running);
  const known = unknown.length > 0 ? blueprint.read(withoutPaths(reading.values, unknown), running) : reading;
  const issues = reading.issues.some(isError) ? reading.issues : (await check(known)).issues;
  if (issues.some(isError)) throw invalid(issues.filter(isError));
  return { deployment, base: edit?.base, proposal, values: reading.values };
}

/** Saves a spec as a new or changed deployment and starts planning it. Nothing is applied until the run is confirmed. */
export const planDeployment = operation({
  permission: "deploy",
  relation: toProposalAndFoundations,
  input: PlanRequest,
  async run(ctx, request): Promise<StartedRun> {
    const { deployment, base, proposal, values } = await checkRequest(ctx, request);
    const { blueprint, catalog, running, terms, shares, guard } = proposal;
    const until = request.until ? new Date(request.until) : undefined;
    if (until && isEmptyObject(changedSizes(blueprint, running, values)))
      throw invalid([{ path: "until", code: "noSizeChanges" }]);
    // The gate decides at the confirmation. This only spares a plan that could never be applied.
    const price = await priceOf(blueprint, values, catalog);
    const blocker = (await guard({ spec: values, price }, until)).blockers.find(
      ({ code }) => code === "guardrail",
    );
    if (blocker) throw new AppError(blocker.code, blocker);

    const placement = pick(request, PLACEMENT);
    const key = deployment ? undefined : await ctx.newStackKey();
    return inTransaction(ctx, async (ctx) => {
      await lockAccount(ctx, request.accountId);
      const deploymentId = deployment
        ? await placeDeployment(ctx, deployment, placement)
        : await createDeployment(ctx, request.blueprintId, placement, found(key));
      if (!deployment && shares.length > 0) await allocate(ctx, deploymentId, shares, dayOf(new Date()));
      if (!deployment?.liveRevision) await updateDeployment(ctx.db, deploymentId, terms);
      const revision = await saveRevision(ctx, deploymentId, blueprint, values, base);
      return startRun(ctx, { deploymentId, kind: "deploy", revision, refresh: request.refresh, until });
    });
  },
});
