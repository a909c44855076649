import pLimit from "p-limit";
import type { WorkerServices } from "@/lib/identity/core/context";
import { beatInterval, type Lease } from "@/lib/platform/db/leases";
import { outageOf } from "@/lib/platform/outage";
import type { RunPhase } from "@/lib/provisioning/core/run-states";
import { executeRun } from "@/lib/provisioning/execution/execute-run";
import { cancelledAmong, claimRun } from "@/lib/provisioning/execution/queue";
import type { Run } from "@/lib/provisioning/tables";

interface ActiveRun {
  cancel: AbortController;
  done: Promise<void>;
}

/** Works on the runs that are queued for one phase. Returns the function that stops taking runs and waits for the active ones. */
export function startRunSlots(
  services: WorkerServices,
  phase: RunPhase,
  slots: number,
  afterRun: (run: Run) => Promise<void>,
): () => Promise<void> {
  const { db, leases, signals, settings, log } = services;
  const leaseSeconds = settings.SLIPWAY_LEASE_SECONDS;
  const active = new Map<string, ActiveRun>();
  const serially = pLimit(1);
  const report = (err: unknown): void =>
    log.error(
      { err },
      outageOf(err) ? "The worker cannot use the database" : "The worker failed unexpectedly",
    );
  let draining = false;

  function start(run: Run, lease: Lease): void {
    const cancel = new AbortController();
    const unlisten = signals.listen(`cancel:${run.id}`, () => cancel.abort());
    // The engine stops at half the lease, well before another worker may end its run. An embedded database has no other worker.
    const leaseEnd = settings.DATABASE_URL ? (): number => lease.renewedAt + leaseSeconds * 500 : undefined;
    const done = executeRun(services, run, { signal: cancel.signal, leaseEnd })
      .finally(lease.release)
      .then(() => afterRun(run))
      .catch(report)
      .finally(() => {
        unlisten();
        active.delete(run.id);
        wake();
      });
    active.set(run.id, { cancel, done });
  }

  async function fill(): Promise<void> {
    while (!draining && active.size < slots) {
      const lease = leases.open();
      const run = await claimRun(services, lease, phase, slots > 1 && active.size === slots - 1).catch(
        (error) => lease.release().then(() => Promise.reject(error)),
      );
      if (!run) return;
      start(run, lease);
      await passOnCancels();
    }
  }

  function wake(): void {
    if (serially.pendingCount === 0) serially(fill).catch(report);
  }

  /** This polls for cancels, because a signal is missed if it comes before the listener starts or while the database is down. */
  async function passOnCancels(): Promise<void> {
    for (const { id } of active.size > 0 ? await cancelledAmong(db, [...active.keys()]) : [])
      active.get(id)?.cancel.abort();
  }

  let polling = Promise.resolve();
  const timer = setInterval(() => (polling = passOnCancels().then(wake, report)), beatInterval(leaseSeconds));
  signals.listen("jobs:runs", wake);
  wake();

  return async () => {
    draining = true;
    await serially(() => Promise.all([...active.values()].map(({ done }) => done)));
    clearInterval(timer);
    await polling;
  };
}
