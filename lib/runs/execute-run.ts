import pRetry from "p-retry";
import type { Services } from "@/lib/context";
import type { Run } from "@/lib/db/schema";
import { teamDeployment } from "@/lib/deployments/store";
import type { RunHooks } from "@/lib/engine/child-process";
import { type EngineResult, interrupted } from "@/lib/engine/types";
import { messageOf } from "@/lib/errors";
import { outageOf } from "@/lib/outage";
import { goalOf, loadWork } from "./engine-task";
import { planRun } from "./plan-run";
import { type Prices, recordResult } from "./record-result";
import { runEngine } from "./run-engine";

/** A worker's hold on a run. */
export interface Hold extends Pick<RunHooks, "leaseEnd"> {
  /** Someone has cancelled the run. */
  signal: AbortSignal;
}

async function perform(
  services: Services,
  run: Run,
  hold: Hold,
): Promise<{ result: EngineResult; prices?: Prices }> {
  const work = {
    run,
    ...(await loadWork(
      services.db,
      await teamDeployment(services.db, run.teamId, run.deploymentId),
      run.revision,
    )),
  };
  if (run.status === "planning" && run.kind !== "recover") return planRun(services, work, hold);
  return { result: await runEngine(services, work, goalOf(services.vault, work), hold) };
}

/** Plans or applies a run that this worker has claimed. */
export async function executeRun(services: Services, run: Run, hold: Hold): Promise<void> {
  const log = services.log.child({
    runId: run.id,
    deploymentId: run.deploymentId,
    teamId: run.teamId,
    kind: run.kind,
    phase: run.status,
  });
  const { result, prices } = await perform(services, run, hold).catch((err) => {
    const outage = outageOf(err);
    log.error({ err }, outage ? "A run was cut short" : "A run failed unexpectedly");
    // Whether the engine had started is unknown here, so the deployment is not assumed to be untouched.
    return { result: interrupted(outage ? "" : messageOf(err), outage ?? "unknown"), prices: undefined };
  });
  // The result must outlast a database that is away or full.
  await pRetry(() => recordResult(services, run, result, prices), {
    retries: Infinity,
    maxTimeout: 10_000,
    shouldRetry: ({ error }) => outageOf(error) !== undefined,
  });
  log.info({ outcome: result.outcome, reason: result.failure?.reason }, "A run's phase ended");
}
