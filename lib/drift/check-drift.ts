import { subHours } from "date-fns";
import { and, eq, isNull, sql } from "drizzle-orm";
import { isEqual, memoize, omit } from "es-toolkit";
import type { Services } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { deployments, drifts, runs } from "@/lib/db/schema";
import { teamDeployment } from "@/lib/deployments/store";
import { type Drifted, interrupted } from "@/lib/engine/types";
import { messageOf } from "@/lib/errors";
import { notify } from "@/lib/notifications/notify";
import { callEngine } from "@/lib/runs/call-engine";
import { fullProgramOf, loadWork } from "@/lib/runs/engine-task";
import { openStackOf, RunRefused } from "@/lib/runs/open-stack";
import { acceptedSpec } from "./accepted-spec";

export type DriftedResource = Omit<Drifted, "properties">;

const CHECKS_PER_TICK = 5;
const LONGEST_CHECK_MS = 15 * 60_000;

export async function queueDriftCheck({ jobs }: Services, tx: Db, deploymentId: string): Promise<void> {
  const askedAt = new Date();
  await tx
    .insert(drifts)
    .values({ deploymentId, askedAt })
    .onConflictDoUpdate({ target: drifts.deploymentId, set: { askedAt } });
  await jobs.enqueue(tx, "drifts", { deploymentId });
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
  for (const { id } of due) await queueDriftCheck(services, db, id);
}

/** It works on a copy of the state, so it holds no lock and stands in nobody's way. */
export async function checkDrift(services: Services, deploymentId: string): Promise<void> {
  const { db, vault } = services;
  const own = eq(drifts.deploymentId, deploymentId);
  const [deployment] = await db
    .select()
    .from(deployments)
    .where(
      and(eq(deployments.id, deploymentId), eq(deployments.status, "ready"), isNull(deployments.removedAt)),
    );
  if (!deployment) return void (await db.delete(drifts).where(own));
  const work = await loadWork(db, deployment, deployment.appliedRevision);
  const program = fullProgramOf(vault, work);
  const { drifted, failure } = await openStackOf(services, deployment)
    .then(() =>
      callEngine(
        services,
        work,
        { goal: { kind: "drift", program } },
        { leaseEnd: memoize(() => Date.now() + LONGEST_CHECK_MS) },
      ),
    )
    .catch((error) => interrupted(messageOf(error), error instanceof RunRefused ? error.reason : "unknown"));

  await db.transaction(async (tx) => {
    const { teamId } = await teamDeployment(tx, deployment.teamId, deploymentId);
    const [earlier] = await tx.select().from(drifts).where(own);
    // An apply removes the row when it ends. What was seen while one worked is its doing.
    if (
      !earlier ||
      (await tx.$count(runs, and(eq(runs.deploymentId, deploymentId), eq(runs.status, "applying"))))
    )
      return;
    const checkedAt = new Date();
    if (!drifted) return void (await tx.update(drifts).set({ checkedAt, failure }).where(own));
    const resources: DriftedResource[] = JSON.parse(
      JSON.stringify(drifted.map((resource) => omit(resource, ["properties"]))),
    );
    const accepted = acceptedSpec(work.blueprint, work.revision.spec, program, drifted) ?? null;
    await tx.update(drifts).set({ checkedAt, resources, accepted, failure: null }).where(own);
    if (resources.length > 0 && !isEqual(resources, earlier.resources)) {
      await notify(services, tx, {
        teamId,
        deploymentId,
        kind: "drifted",
        params: { count: resources.length },
        path: `/deployments/${deploymentId}?tab=state`,
      });
    }
  });
}
