import { and, eq, inArray, isNull } from "drizzle-orm";
import type { FleetPlan } from "@/lib/blueprints/fleet";
import type { CloudQueue, Controls, Scheduler, WorkerNode } from "@/lib/clouds/controls";
import { accessTo } from "@/lib/identity/accounts/access";
import { audit } from "@/lib/identity/audit/audit";
import type { AuditAction } from "@/lib/identity/core/audit-actions";
import type { Context, Services } from "@/lib/identity/core/context";
import { nodes } from "@/lib/monitoring/tables";
import type { Db } from "@/lib/platform/db/connection";
import { AppError, found, invalid } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { CONFIRMED } from "@/lib/provisioning/core/run-states";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { loadDeployment, type LoadedDeployment } from "@/lib/provisioning/store/loaded-deployment";
import { recordChange } from "@/lib/provisioning/store/notify";
import { type Deployment, runs } from "@/lib/provisioning/tables";
import { type Workload, workloads } from "../tables";

/** A deployment that runs, with the means to look inside it. */
export interface OpenWorkload extends LoadedDeployment {
  plan: FleetPlan;
  controls: Controls;
}

export async function openWorkload(
  { db, clouds, vault }: Services,
  deployment: Deployment,
): Promise<OpenWorkload | undefined> {
  if (!deployment.liveRevision || deployment.removedAt) return undefined;
  const loaded = await loadDeployment(db, deployment, deployment.liveRevision);
  const plan = loaded.blueprint.fleet(loaded.revision.spec, deployment.resources);
  if (!loaded.blueprint.workload || !plan?.source.ids.length) return undefined;
  return {
    ...loaded,
    plan,
    controls: clouds.controls(accessTo(vault, loaded.account), deployment.region, plan.source),
  };
}

export async function workloadToChange(ctx: Context, deploymentId: string): Promise<OpenWorkload> {
  const deployment = await teamDeployment(ctx, deploymentId);
  const workload = await openWorkload(ctx, deployment);
  if (!workload) throw new AppError("notReady");
  return workload;
}

export async function requireNoApply(db: Db, deploymentId: string): Promise<void> {
  const [run] = await db
    .select()
    .from(runs)
    .where(
      and(eq(runs.deploymentId, deploymentId), isNull(runs.finishedAt), inArray(runs.status, CONFIRMED)),
    );
  if (run) throw new AppError("runInProgress", { params: { number: run.number } });
}

export function supported<Part>(part: Part | undefined): Part {
  if (!part) throw new AppError("notSupported");
  return part;
}

export async function nodeOf({ controls }: OpenWorkload, nodeId: string): Promise<WorkerNode> {
  return found((await controls.nodes()).find(({ id }) => id === nodeId));
}

export async function lastSighting(db: Db, deploymentId: string): Promise<Workload | undefined> {
  return (await db.select().from(workloads).where(eq(workloads.deploymentId, deploymentId)))[0];
}

/**
 * Makes a change in the cloud, then has its effect collected. It is audited first, because a call that fails
 * may still have had that effect.
 */
export async function audited<T>(
  ctx: Context,
  { deployment }: OpenWorkload,
  action: AuditAction,
  details: JsonObject,
  change: () => Promise<T>,
): Promise<T> {
  await (action === "job.submit"
    ? audit(ctx.db, ctx.actor, action, deployment.id, details)
    : recordChange(ctx, deployment, action, details));
  return change().finally(() => ctx.jobs.enqueue(ctx.db, "workloads", { deploymentId: deployment.id }));
}

export async function dismiss(db: Db, deploymentId: string, nodeIds: string[]): Promise<void> {
  await db
    .update(nodes)
    .set({ dismissed: true })
    .where(and(eq(nodes.deploymentId, deploymentId), inArray(nodes.id, nodeIds)));
}

/** For the name of a new job or user. */
export function requireFitName({ nameRule }: Scheduler, name: string): void {
  if (nameRule && !nameRule.pattern.test(name)) throw invalid([{ path: "name", code: nameRule.code }]);
}

/** Without a name, the first. */
export async function queueNamed(scheduler: Scheduler, name: string | undefined): Promise<CloudQueue> {
  const queues = await scheduler.queues();
  const queue = queues.find((one) => !name || one.name === name);
  if (!queue)
    throw invalid([
      { path: "queue", code: "oneOf", params: { values: queues.map((one) => one.name).join(", ") } },
    ]);
  return queue;
}
