import { and, eq, inArray, sql } from "drizzle-orm";
import { teamAccount } from "@/lib/accounts/access";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { Services } from "@/lib/context";
import { runs, type Run } from "@/lib/db/schema";
import { revisionOf } from "@/lib/deployments/revisions";
import { teamDeployment } from "@/lib/deployments/store";
import { messageOf } from "@/lib/errors";
import { goalOf, type Work } from "./engine-task";
import { planRun } from "./plan-run";
import { recordResult } from "./record-result";
import { runEngine } from "./run-engine";

/** Moves a queued run to its working status. A job for a run in any other status finds nothing to do. */
async function claim({ db, signals }: Services, runId: string): Promise<Run | undefined> {
  const [run] = await db
    .update(runs)
    .set({ status: sql`case ${runs.status} when 'planQueued' then 'planning' else 'applying' end` })
    .where(and(eq(runs.id, runId), inArray(runs.status, ["planQueued", "applyQueued"])))
    .returning();
  await signals.send(db, `run:${runId}`);
  return run;
}

async function loadWork({ db }: Services, run: Run): Promise<Work> {
  const deployment = await teamDeployment(db, run.teamId, run.deploymentId);
  return {
    run,
    deployment,
    revision: await revisionOf(db, deployment.id, run.revision),
    account: await teamAccount(db, run.teamId, deployment.accountId),
    blueprint: await loadBlueprint(deployment.blueprintId),
  };
}

/** Plans or applies a run, whichever it is queued for. */
export async function executeRun(services: Services, runId: string): Promise<void> {
  const cancelled = new AbortController();
  const unlisten = services.signals.listen(`cancel:${runId}`, () => cancelled.abort());
  const run = await claim(services, runId);
  try {
    if (!run) return;
    const work = await loadWork(services, run);
    const { result, prices } =
      run.status === "planning"
        ? await planRun(services, work, cancelled.signal)
        : {
            result: await runEngine(services, work, goalOf(services.vault, work), cancelled.signal),
            prices: undefined,
          };
    await recordResult(services, run, result, prices);
  } catch (err) {
    services.log.error({ err, runId }, "A run failed unexpectedly");
    // Whether the engine had started is unknown here, so the deployment is not assumed to be untouched.
    if (run)
      await recordResult(services, run, {
        outcome: "interrupted",
        failure: { reason: "unknown", message: messageOf(err) },
      });
  } finally {
    unlisten();
  }
}
