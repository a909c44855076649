import { eq, inArray } from "drizzle-orm";
import { untilEngineEnds } from "@/lib/engine/processes";
import type { Services, WorkerServices } from "@/lib/identity/core/context";
import { deliver, queueDueDeliveries } from "@/lib/identity/notifications/deliver";
import { accounts } from "@/lib/identity/tables";
import { queueAlertmanagers, syncAlertmanagers } from "@/lib/monitoring/alerts/alertmanagers";
import { reviewBudgets } from "@/lib/monitoring/budgets/budget-alerts";
import { collectAccount } from "@/lib/monitoring/collection/collect-account";
import { queueCollections, queueDueCollections } from "@/lib/monitoring/collection/schedule";
import { advanceImports, queueOpenImports } from "@/lib/monitoring/discovery/imports";
import { queueOpenScans, scanAccount } from "@/lib/monitoring/discovery/scan-account";
import { rowsWhere, rowWhere } from "@/lib/platform/db/rows";
import { leases } from "@/lib/platform/db/tables";
import { WORKING } from "@/lib/provisioning/core/run-states";
import { queueDueDriftChecks, queueOpenDriftChecks } from "@/lib/provisioning/drift/queue";
import { checkDrift } from "@/lib/provisioning/execution/check-drift";
import { interruptAbandoned } from "@/lib/provisioning/execution/queue";
import { speculate } from "@/lib/provisioning/execution/speculate";
import { resumeTimedPlans } from "@/lib/provisioning/execution/timed-plan";
import { runExpiries } from "@/lib/provisioning/lifecycle/expiry";
import { runScaleBacks } from "@/lib/provisioning/lifecycle/scale-back";
import { runSchedules } from "@/lib/provisioning/lifecycle/schedule";
import { queueOpenSpeculations } from "@/lib/provisioning/speculation/speculative-plans";
import { deployments, type Run, runs } from "@/lib/provisioning/tables";
import { settleLostCalls } from "@/lib/workloads/actions/calls";
import { enforceBudgets } from "@/lib/workloads/budgets/enforce-budgets";
import { collectWorkloads, refreshWorkload } from "@/lib/workloads/collection/collect-workload";
import { performCall } from "@/lib/workloads/execution/perform-call";
import { advanceTask, queueOpenTasks } from "@/lib/workloads/execution/advance-task";
import { followAdvisorIn } from "@/lib/workloads/execution/follow-advisor";
import { syncCluster } from "@/lib/workloads/execution/sync-cluster";
import { queueWatchedClusters } from "@/lib/workloads/jobs/notify-ended";
import { reviewSavings } from "@/lib/workloads/savings/review-savings";
import { queueNewMembers } from "@/lib/workloads/users/new-members";
import { buildSample, queueOpenSamples } from "../sample/build-sample";
import { holdAfterRestore } from "./after-restore";
import { prune } from "./prune";
import { startRunSlots } from "./run-slots";

const COLLECTION_SLOTS = 4;
const DELIVERY_SLOTS = 3;
const WORKLOAD_SLOTS = 2;
const CLUSTER_SLOTS = 2;
const CALL_SLOTS = 4;
const SPECULATION_SLOTS = 2;

/** An embedded database admits one server, so every lease in it at start-up has lost its process. */
async function dropLeftoverLeases({ db, settings }: Services): Promise<void> {
  const deadline = AbortSignal.timeout(settings.SLIPWAY_LEASE_SECONDS * 1000);
  // After a reboot the process id may be another program's, so the wait has a deadline.
  for (const { enginePid } of await rowsWhere(db, runs, inArray(runs.status, WORKING)))
    if (enginePid) await untilEngineEnds(enginePid, deadline);
  await db.delete(leases);
}

/** Each function ends or queues again one kind of open work that has no lease. */
const OPEN_WORK = [
  interruptAbandoned,
  settleLostCalls,
  queueOpenTasks,
  queueOpenImports,
  queueOpenScans,
  queueOpenDriftChecks,
  queueOpenSpeculations,
  queueOpenSamples,
  queueDueDeliveries,
];

async function runEach(services: Services, parts: ((services: Services) => Promise<void>)[]): Promise<void> {
  for (const part of parts)
    await part(services).catch((err) =>
      services.log.error({ err, part: part.name }, "Timed work failed unexpectedly"),
    );
}

/** This runs each minute. Each part finds its work in the database, so work that was missed is done once. */
export function tick(services: Services): Promise<void> {
  return runEach(services, [
    ...OPEN_WORK,
    resumeTimedPlans,
    runExpiries,
    runSchedules,
    runScaleBacks,
    queueDueCollections,
    queueDueDriftChecks,
    queueNewMembers,
    queueWatchedClusters,
    queueAlertmanagers,
    prune,
  ]);
}

/** Budgets are reviewed once the jobs have been charged, so that they stop spend within one collection. */
export async function collect(services: Services, accountId: string): Promise<void> {
  await collectAccount(services, accountId);
  await collectWorkloads(services, accountId);
  const account = await rowWhere(services.db, accounts, eq(accounts.id, accountId));
  if (account) await reviewBudgets(services, account.teamId);
  await followAdvisorIn(services, accountId);
  await reviewSavings(services, accountId);
}

/** Queues a collection, so that what a run made or found shows before the account's next turn. */
async function collectAfter(services: Services, { deploymentId, status, kind }: Run): Promise<void> {
  const { db, settings } = services;
  if (settings.SLIPWAY_COLLECT_MINUTES === 0 || (status !== "applying" && kind !== "recover")) return;
  const account = db
    .select({ id: deployments.accountId })
    .from(deployments)
    .where(eq(deployments.id, deploymentId));
  await queueCollections(services, inArray(accounts.id, account));
}

/** Returns the function that drains the runs. */
export async function startWorker(services: WorkerServices): Promise<() => Promise<void>> {
  const { db, jobs, settings } = services;
  if (!settings.DATABASE_URL) await dropLeftoverLeases(services);
  await holdAfterRestore(services);
  await runEach(services, OPEN_WORK);
  const unlisten = services.signals.listen("jobs:lost", () => void runEach(services, OPEN_WORK));
  await jobs.work("collections", COLLECTION_SLOTS, ({ accountId }) => collect(services, accountId));
  await jobs.work("calls", CALL_SLOTS, ({ callId }) => performCall(services, callId));
  await jobs.work("budgets", 1, ({ teamId }) => enforceBudgets(services, teamId));
  await jobs.work("workloads", WORKLOAD_SLOTS, async ({ deploymentId }) => {
    await advanceTask(services, deploymentId);
    await refreshWorkload(services, deploymentId);
  });
  await jobs.work("clusters", CLUSTER_SLOTS, ({ deploymentId }) => syncCluster(services, deploymentId));
  await jobs.work("scans", 1, ({ accountId }) => scanAccount(services, accountId));
  await jobs.work("imports", 1, ({ accountId }) => advanceImports(services, accountId));
  await jobs.work("samples", 1, ({ teamId }) => buildSample(services, teamId));
  await jobs.work("deliveries", DELIVERY_SLOTS, ({ deliveryId }) => deliver(services, deliveryId));
  await jobs.work("alertmanagers", 1, ({ teamId }) => syncAlertmanagers(services, teamId));
  await jobs.work("drifts", 1, ({ deploymentId }) => checkDrift(services, deploymentId));
  await jobs.work("speculations", SPECULATION_SLOTS, ({ planId }) => speculate(services, planId));
  await jobs.work("ticks", 1, () => tick(services));
  await jobs.enqueue(db, "ticks", {});
  services.signals.listen("jobs:ahead", () => services.engine.keepWarm());
  const { SLIPWAY_RUN_SLOTS: applySlots, SLIPWAY_PLAN_SLOTS: planSlots = applySlots } = settings;
  async function afterRun(run: Run): Promise<void> {
    if (!run.trigger) services.engine.keepWarm();
    if (run.kind === "import") await queueOpenImports(services);
    if (run.trigger === "budget" && run.status === "applying")
      await jobs.enqueue(db, "budgets", { teamId: run.teamId });
    await collectAfter(services, run);
  }
  const drains = [
    startRunSlots(services, "plan", planSlots, afterRun),
    startRunSlots(services, "apply", applySlots, afterRun),
  ];
  return async () => {
    unlisten();
    await Promise.all(drains.map((drain) => drain()));
  };
}
