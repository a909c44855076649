import pRetry from "p-retry";
import { type EngineResult, interrupted } from "@/lib/engine/types";
import { asSystem, type WorkerServices } from "@/lib/identity/core/context";
import { messageOf } from "@/lib/platform/errors";
import { outageOf } from "@/lib/platform/outage";
import { clearanceOf } from "../approvals/clearance";
import { teamDeployment } from "../store/deployments";
import { loadDeployment, type LoadedRun } from "../store/loaded-deployment";
import type { Run } from "../tables";
import { goalOf, planRun } from "./plan-run";
import type { Prices } from "./quote-plan";
import { recordResult } from "./record-result";
import { type RunControl, runEngine } from "./run-engine";

/** A confirmed run can wait long for a slot, so it is judged once more, as if it were confirmed now. */
async function refusalToApply(
  services: WorkerServices,
  { run, deployment }: LoadedRun,
): Promise<EngineResult | undefined> {
  const confirmer = run.confirmedBy ? "person" : "timer";
  const { blockers } = await clearanceOf(services, { ...run, status: "planned" }, deployment, confirmer);
  const [problem] = blockers;
  if (blockers.some(({ code }) => code === "expiryExtended")) return { outcome: "cancelled" };
  return (
    problem && {
      outcome: "failed",
      failure: { reason: "blocked", message: "", issues: problem.issues, problem },
    }
  );
}

async function perform(
  services: WorkerServices,
  run: Run,
  control: RunControl,
): Promise<{ result: EngineResult; prices?: Prices }> {
  const deployment = await teamDeployment(asSystem(services, run.teamId, run.createdBy), run.deploymentId);
  const loaded = { run, ...(await loadDeployment(services.db, deployment, run.revision)) };
  if (loaded.blueprint.workload === "jobs" && deployment.liveRevision)
    await services.collectWorkload(services, deployment.id);
  if (run.status === "planning" && run.kind !== "recover") return planRun(services, loaded, control);
  const refusal = run.status === "applying" ? await refusalToApply(services, loaded) : undefined;
  return { result: refusal ?? (await runEngine(services, loaded, goalOf(services.vault, loaded), control)) };
}

/** Plans or applies a run that this worker has claimed. */
export async function executeRun(services: WorkerServices, run: Run, control: RunControl): Promise<void> {
  const log = services.log.child({
    runId: run.id,
    deploymentId: run.deploymentId,
    teamId: run.teamId,
    kind: run.kind,
    phase: run.status,
  });
  const { result, prices } = await perform(services, run, control).catch((err) => {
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
