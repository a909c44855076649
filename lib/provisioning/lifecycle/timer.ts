import { and, eq, inArray, isNull, lte } from "drizzle-orm";
import type { Services } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { QUEUED, WORKING } from "../core/run-states";
import { type Deployment, deployments, runs } from "../tables";

/** Does a deployment's timed work under its lock, if it is still due and no worker has the deployment. */
export async function forEachDue(
  services: Services,
  dueAt: "expiryDueAt" | "scheduleDueAt",
  work: (tx: Db, deployment: Deployment, now: Date) => Promise<void>,
): Promise<void> {
  const { db, log } = services;
  const now = new Date();
  const isDue = and(lte(deployments[dueAt], now), isNull(deployments.removedAt));
  for (const { id } of await db.select({ id: deployments.id }).from(deployments).where(isDue)) {
    await db
      .transaction(async (tx) => {
        const [deployment] = await tx
          .select()
          .from(deployments)
          .where(and(eq(deployments.id, id), isDue))
          .for("no key update");
        const busy = await tx.$count(
          runs,
          and(eq(runs.deploymentId, id), inArray(runs.status, [...QUEUED, ...WORKING])),
        );
        if (deployment && !busy) await work(tx, deployment, now);
      })
      .catch((err) => log.error({ err, deploymentId: id }, "A timer failed unexpectedly"));
  }
}
