import { and, arrayContains, eq, inArray, isNull, lte, not } from "drizzle-orm";
import { inTransaction, type Services } from "@/lib/identity/core/context";
import { QUEUED, WORKING } from "../core/run-states";
import { DUE_AT, type Timer } from "../core/timers";
import { type Deployment, deployments, runs } from "../tables";

/** Does a deployment's timed work under its lock, if it is still due and nothing else is changing the deployment. */
export async function forEachDue(
  services: Services,
  timer: Timer,
  work: (services: Services, deployment: Deployment, now: Date) => Promise<void>,
): Promise<void> {
  const now = new Date();
  const isDue = and(
    lte(deployments[DUE_AT[timer]], now),
    not(arrayContains(deployments.heldTimers, [timer])),
    isNull(deployments.removedAt),
  );
  for (const { id } of await services.db.select({ id: deployments.id }).from(deployments).where(isDue)) {
    await inTransaction(services, async (services) => {
      const { db } = services;
      const [deployment] = await db
        .select()
        .from(deployments)
        .where(and(eq(deployments.id, id), isDue))
        .for("no key update");
      const busy = and(eq(runs.deploymentId, id), inArray(runs.status, [...QUEUED, ...WORKING]));
      if (!deployment || (await db.$count(runs, busy))) return;
      if (timer === "expiry" || !(await services.activityOf(db, id)).resizing)
        await work(services, deployment, now);
    }).catch((err) => services.log.error({ err, deploymentId: id }, "A timer failed unexpectedly"));
  }
}
