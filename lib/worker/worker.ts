import { inArray } from "drizzle-orm";
import type { Services } from "@/lib/context";
import { runs } from "@/lib/db/schema";
import { executeRun } from "@/lib/runs/execute-run";
import { recordResult } from "@/lib/runs/record-result";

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
    await jobs.enqueueRun(db, run.id);
  }
}

export async function startWorker(services: Services, slots: number): Promise<void> {
  await settleLeftovers(services);
  await services.jobs.workOnRuns(slots, (runId) => executeRun(services, runId));
}
