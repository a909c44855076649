import { subHours } from "date-fns";
import { and, eq, isNull, not, sql } from "drizzle-orm";
import type { Services } from "@/lib/identity/core/context";
import { isUnleased } from "@/lib/platform/db/leases";
import { isDeployed } from "../core/deployment-status";
import { type Deployment, deployments, drifts } from "../tables";

const CHECKS_PER_TICK = 5;

export const isCheckable = and(eq(deployments.status, "ready"), isNull(deployments.removedAt));

export const isAwaited = sql`coalesce(${drifts.checkedAt}, '-infinity') < ${drifts.askedAt}`;

export async function queueDriftCheck({ db, jobs }: Services, deploymentId: string): Promise<void> {
  const askedAt = new Date();
  await db
    .insert(drifts)
    .values({ deploymentId, askedAt })
    .onConflictDoUpdate({ target: drifts.deploymentId, set: { askedAt } });
  await jobs.enqueue(db, "drifts", { deploymentId });
}

/** A check waits while an apply is at work on its deployment. */
export async function queueOpenDriftChecks({ db, jobs }: Services): Promise<void> {
  const applying = sql`exists (select from runs where runs.deployment_id = deployments.id and runs.status = 'applying')`;
  const open = await db
    .select({ deploymentId: drifts.deploymentId })
    .from(drifts)
    .innerJoin(deployments, eq(deployments.id, drifts.deploymentId))
    .where(and(isAwaited, isCheckable, isUnleased("drift", drifts.deploymentId), not(applying)));
  for (const payload of open) await jobs.enqueue(db, "drifts", payload);
}

export async function queueDueDriftChecks(services: Services): Promise<void> {
  const { db, settings } = services;
  const hours = settings.SLIPWAY_DRIFT_HOURS;
  if (hours === 0) return;
  const last = sql`coalesce(${drifts.askedAt}, ${deployments.updatedAt})`;
  const due = await db
    .select({ id: deployments.id })
    .from(deployments)
    .leftJoin(drifts, eq(drifts.deploymentId, deployments.id))
    .where(and(isCheckable, sql`${last} < ${subHours(new Date(), hours).toISOString()}`))
    .orderBy(last)
    .limit(CHECKS_PER_TICK);
  for (const { id } of due) await queueDriftCheck(services, id);
}

/** After a run, known drift stays on show until a new check has looked, unless the run has settled it. */
export async function outdateDrift(
  services: Services,
  { id, status }: Deployment,
  settled: boolean,
): Promise<void> {
  const own = eq(drifts.deploymentId, id);
  const over = settled || !isDeployed(status);
  await services.db.delete(drifts).where(and(own, over ? undefined : sql`${drifts.resources} = '[]'`));
  const [open] = await services.db.update(drifts).set({ accepted: null }).where(own).returning();
  if (open && status === "ready") await queueDriftCheck(services, id);
}
