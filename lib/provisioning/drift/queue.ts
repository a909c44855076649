import { subHours } from "date-fns";
import { and, eq, isNull, sql } from "drizzle-orm";
import type { Services } from "@/lib/identity/core/context";
import { deployments, drifts } from "../tables";

const CHECKS_PER_TICK = 5;

export async function queueDriftCheck({ db, jobs }: Services, deploymentId: string): Promise<void> {
  const askedAt = new Date();
  await db
    .insert(drifts)
    .values({ deploymentId, askedAt })
    .onConflictDoUpdate({ target: drifts.deploymentId, set: { askedAt } });
  await jobs.enqueue(db, "drifts", { deploymentId });
}

export async function queueDueDriftChecks(services: Services): Promise<void> {
  const {
    db,
    settings: { SLIPWAY_DRIFT_HOURS: hours },
  } = services;
  if (hours === 0) return;
  const last = sql`coalesce(${drifts.askedAt}, ${deployments.updatedAt})`;
  const due = await db
    .select({ id: deployments.id })
    .from(deployments)
    .leftJoin(drifts, eq(drifts.deploymentId, deployments.id))
    .where(
      and(
        eq(deployments.status, "ready"),
        isNull(deployments.removedAt),
        sql`${last} < ${subHours(new Date(), hours).toISOString()}`,
      ),
    )
    .orderBy(last)
    .limit(CHECKS_PER_TICK);
  for (const { id } of due) await queueDriftCheck(services, id);
}
