import { eq, inArray } from "drizzle-orm";
import { collectAccount } from "@/lib/collection/collect-account";
import { queueCollections, queueDueCollections } from "@/lib/collection/schedule";
import type { Services } from "@/lib/context";
import { accounts, deployments, runs } from "@/lib/db/schema";
import { checkDrift, queueDueDriftChecks } from "@/lib/drift/check-drift";
import { untilGroupEnds } from "@/lib/engine/process-group";
import { runExpiries } from "@/lib/lifecycle/expiry";
import { runSchedules } from "@/lib/lifecycle/schedule";
import { deliver, queueDueDeliveries } from "@/lib/notifications/deliver";
import { interruptAbandoned } from "@/lib/runs/queue";
import { WORKING } from "@/lib/runs/status";
import { buildSample } from "@/lib/sample/build-sample";
import { failSamplesBefore } from "@/lib/sample/sample-fleet";
import { prune } from "./prune";
import { startRunSlots } from "./run-slots";

const COLLECTION_SLOTS = 4;
const DELIVERY_SLOTS = 3;

/** An embedded database admits one server, so whatever is marked as working at start-up has lost it. */
async function settleLeftovers(services: Services): Promise<void> {
  const { db, settings } = services;
  const deadline = AbortSignal.timeout(settings.SLIPWAY_LEASE_SECONDS * 1000);
  // After a reboot the number may be another program's, so the wait has an end.
  for (const { enginePid } of await db.select().from(runs).where(inArray(runs.status, WORKING)))
    if (enginePid) await untilGroupEnds(enginePid, deadline);
  await interruptAbandoned(services, 0);
  await failSamplesBefore(db, new Date());
}

/** What is due each minute. Each part finds its work in the database, so work that was missed is done once. */
export async function tick(services: Services): Promise<void> {
  const parts = [
    runExpiries,
    runSchedules,
    queueDueDeliveries,
    queueDueCollections,
    queueDueDriftChecks,
    prune,
  ];
  for (const part of parts)
    await part(services).catch((err) =>
      services.log.error({ err, part: part.name }, "Timed work failed unexpectedly"),
    );
}

/** Returns the function that drains the runs. */
export async function startWorker(services: Services): Promise<() => Promise<void>> {
  const { db, jobs, settings } = services;
  if (!settings.DATABASE_URL) await settleLeftovers(services);
  await jobs.work("collections", COLLECTION_SLOTS, ({ accountId }) => collectAccount(services, accountId));
  await jobs.work("samples", 1, (requester) => buildSample(services, requester));
  await jobs.work("deliveries", DELIVERY_SLOTS, ({ deliveryId }) => deliver(services, deliveryId));
  await jobs.work("drifts", 1, ({ deploymentId }) => checkDrift(services, deploymentId));
  await jobs.work("ticks", 1, () => tick(services));
  await jobs.enqueue(db, "ticks", {});
  services.engine.keepWarm();
  return startRunSlots(services, async ({ deploymentId, status, kind }) => {
    if (settings.SLIPWAY_COLLECT_MINUTES === 0 || (status !== "applying" && kind !== "recover")) return;
    await queueCollections(
      services,
      inArray(
        accounts.id,
        db.select({ id: deployments.accountId }).from(deployments).where(eq(deployments.id, deploymentId)),
      ),
    );
  });
}
