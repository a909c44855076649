import { and, eq, inArray, isNotNull } from "drizzle-orm";
import { collectAccount } from "@/lib/collection/collect-account";
import { queueCollections, queueDueCollections } from "@/lib/collection/schedule";
import type { Services } from "@/lib/context";
import { accounts, deployments, runs } from "@/lib/db/schema";
import { deliver, queueDueDeliveries } from "@/lib/notifications/deliver";
import { executeRun } from "@/lib/runs/execute-run";
import { recordResult } from "@/lib/runs/record-result";
import { buildSample } from "@/lib/sample/build-sample";

/** The data folder admits one server, so a run that is marked as working at start-up has lost its worker. */
async function settleLeftovers(services: Services): Promise<void> {
  const { db, jobs } = services;
  for (const run of await db
    .select()
    .from(runs)
    .where(inArray(runs.status, ["planning", "applying"]))) {
    await recordResult(services, run, {
      outcome: "interrupted",
      failure: { reason: "interrupted", message: "" },
    });
  }
  // The last server may have taken a job and died before claiming its run. A second job is harmless.
  for (const run of await db
    .select()
    .from(runs)
    .where(inArray(runs.status, ["planQueued", "applyQueued"]))) {
    await jobs.enqueue(db, "runs", { runId: run.id });
  }
}

const COLLECTION_SLOTS = 4;
const DELIVERY_SLOTS = 3;

export async function startWorker(services: Services): Promise<void> {
  const { SLIPWAY_RUN_SLOTS: runSlots, SLIPWAY_COLLECT_MINUTES: collectMinutes } = services.settings;
  const { db, jobs } = services;
  await settleLeftovers(services);
  await db.update(accounts).set({ sample: "failed" }).where(eq(accounts.sample, "building"));
  await jobs.work("runs", runSlots, async ({ runId }) => {
    await executeRun(services, runId);
    const applied = db
      .select({ id: deployments.accountId })
      .from(runs)
      .innerJoin(deployments, eq(deployments.id, runs.deploymentId))
      .where(and(eq(runs.id, runId), isNotNull(runs.confirmedAt)));
    if (collectMinutes > 0) await queueCollections(services, inArray(accounts.id, applied));
  });
  await jobs.work("collections", COLLECTION_SLOTS, ({ accountId }) => collectAccount(services, accountId));
  await jobs.work("samples", 1, (requester) => buildSample(services, requester));
  await jobs.work("deliveries", DELIVERY_SLOTS, ({ deliveryId }) => deliver(services, deliveryId));
  await jobs.work("ticks", 1, async () => {
    await queueDueDeliveries(services);
    if (collectMinutes > 0) await queueDueCollections(services, collectMinutes);
  });
}
