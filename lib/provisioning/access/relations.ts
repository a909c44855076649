import { loadBlueprint } from "@/lib/blueprints/registry";
import type { Context, InTeam } from "@/lib/identity/core/context";
import type { RelationCheck } from "@/lib/identity/core/operation";
import { authorize } from "@/lib/identity/core/roles";
import { AppError } from "@/lib/platform/errors";
import { needsOwner } from "../core/plan";
import { includes, type Relation, relationOf } from "../core/relation";
import { teamDeployment } from "../store/deployments";
import { ownLogin } from "../store/logins";
import { revisionOf } from "../store/revisions";
import { teamRun } from "../store/runs";
import type { Deployment } from "../tables";

// The checks that operations declare as their `relation`.

export async function hasRelation(ctx: InTeam, deployment: Deployment, least: Relation): Promise<boolean> {
  return includes(relationOf(ctx.actor, deployment, Boolean(await ownLogin(ctx, deployment.id))), least);
}

export async function requireRelation(ctx: InTeam, deployment: Deployment, least: Relation): Promise<void> {
  if (!(await hasRelation(ctx, deployment, least)))
    throw new AppError("forbidden", { params: { permission: least } });
}

/** The least relation to the deployment that the input names. It can depend on what is asked. */
export function toDeployment<Input extends string | { deploymentId: string }>(
  least: Relation | ((input: Input, ctx: Context, deployment: Deployment) => Relation | Promise<Relation>),
): RelationCheck<Input> {
  return async (ctx, input) => {
    const deployment = await teamDeployment(ctx, typeof input === "string" ? input : input.deploymentId);
    await requireRelation(
      ctx,
      deployment,
      typeof least === "string" ? least : await least(input, ctx, deployment),
    );
  };
}

/** Edit, on the deployment of the run that the input names. */
export async function toRun(ctx: Context, input: string | { runId: string }): Promise<void> {
  const run = await teamRun(ctx, typeof input === "string" ? input : input.runId);
  await requireRelation(ctx, await teamDeployment(ctx, run.deploymentId), "edit");
}

/** Whoever may start a run may try it again. */
export async function toRetryRun(ctx: Context, runId: string): Promise<void> {
  const { deploymentId, kind, snapshotId } = await teamRun(ctx, runId);
  await requireRelation(ctx, await teamDeployment(ctx, deploymentId), kind === "destroy" ? "own" : "edit");
  if (snapshotId) authorize(ctx.actor, "manageTeam");
}

/** Edit, or Own to delete or replace the deployment or its storage, and to end people's jobs. */
export async function toApplyRun(
  ctx: Context,
  { runId, endJobs }: { runId: string; endJobs: boolean },
): Promise<void> {
  const run = await teamRun(ctx, runId);
  const deployment = await teamDeployment(ctx, run.deploymentId);
  const blueprint = await loadBlueprint(deployment.blueprintId);
  const { spec } = await revisionOf(ctx.db, deployment.id, run.revision);
  // Without a plan there is nothing to judge by, and one can arrive at any moment.
  if (!run.plan) {
    await requireRelation(ctx, deployment, "edit");
    throw new AppError("runNotPlanned");
  }
  const own = endJobs || run.kind === "destroy" || needsOwner(run.plan, blueprint, spec);
  await requireRelation(ctx, deployment, own ? "own" : "edit");
}
