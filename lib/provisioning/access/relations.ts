import { loadBlueprint } from "@/lib/blueprints/registry";
import type { Context, InTeam } from "@/lib/identity/core/context";
import type { RelationCheck } from "@/lib/identity/core/operation";
import { authorize, can } from "@/lib/identity/core/roles";
import { roleOf } from "@/lib/identity/teams/members";
import type { Db } from "@/lib/platform/db/connection";
import { AppError } from "@/lib/platform/errors";
import { isDestructive, needsOwner } from "../core/plan";
import { includes, type Relation, relationOf } from "../core/relation";
import { teamDeployment } from "../store/deployments";
import { ownLogin } from "../store/logins";
import { revisionOf } from "../store/revisions";
import { teamRun } from "../store/runs";
import type { Deployment, Run } from "../tables";

// Operations declare these checks as their `relation`.

export async function hasRelation(ctx: InTeam, deployment: Deployment, required: Relation): Promise<boolean> {
  const hasClusterUser = required === "use" && Boolean(await ownLogin(ctx, deployment.id));
  return includes(relationOf(ctx.actor, deployment, hasClusterUser), required);
}

export async function requireRelation(
  ctx: InTeam,
  deployment: Deployment,
  required: Relation,
): Promise<void> {
  if (!(await hasRelation(ctx, deployment, required)))
    throw new AppError("forbidden", { params: { permission: required } });
}

/** Requires a relation to the deployment that the input names. The relation can depend on the input. */
export function toDeployment<Input extends string | { deploymentId: string }>(
  required: Relation | ((input: Input, ctx: Context, deployment: Deployment) => Relation | Promise<Relation>),
): RelationCheck<Input> {
  return async (ctx, input) => {
    const deployment = await teamDeployment(ctx, typeof input === "string" ? input : input.deploymentId);
    const relation = typeof required === "string" ? required : await required(input, ctx, deployment);
    await requireRelation(ctx, deployment, relation);
  };
}

/** Requires Edit on the deployment of the run that the input names. */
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

/** An apply needs Edit, or Own if it deletes or replaces the deployment or its storage. */
export async function relationToApply(db: Db, run: Run, deployment: Deployment): Promise<Relation> {
  if (run.kind === "destroy") return "own";
  if (!run.plan?.steps.some(isDestructive)) return "edit";
  const { spec } = await revisionOf(db, deployment.id, run.revision);
  return needsOwner(run.plan, await loadBlueprint(deployment.blueprintId), spec) ? "own" : "edit";
}

/** Ending people's jobs needs Own, whatever the plan does. */
export async function toApplyRun(
  ctx: Context,
  { runId, endJobs }: { runId: string; endJobs: boolean },
): Promise<void> {
  const run = await teamRun(ctx, runId);
  const deployment = await teamDeployment(ctx, run.deploymentId);
  await requireRelation(ctx, deployment, endJobs ? "own" : await relationToApply(ctx.db, run, deployment));
  // The check above saw no plan, so one that arrives now must not be confirmed on the strength of it.
  if (!run.plan) throw new AppError("runNotPlanned");
}

/** A schedule acts for whoever set it, for as long as they keep the role that they set it with. */
export async function isScheduleOrphaned(db: Db, deployment: Deployment): Promise<boolean> {
  const { teamId, schedule } = deployment;
  if (!schedule) return false;
  const role = await roleOf(db, teamId, schedule.setBy);
  if (!role) return true;
  return schedule.approved
    ? !can(role, "manageTeam")
    : !includes(relationOf({ role, userId: schedule.setBy }, deployment, false), "edit");
}
