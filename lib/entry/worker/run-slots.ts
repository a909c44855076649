import pLimit from "p-limit";
import type { WorkerServices } from "@/lib/identity/core/context";
import { outageOf } from "@/lib/platform/outage";
import type { RunPhase } from "@/lib/provisioning/core/run-states";
import { executeRun } from "@/lib/provisioning/execution/execute-run";
import { claimRun, interruptAbandoned, renewLeases } from "@/lib/provisioning/execution/queue";
import type { Run } from "@/lib/provisioning/tables";

const BEATS_PER_LEASE = 12;

interface Held {
  cancel: AbortController;
  renewedAt: number;
  done: Promise<void>;
}

/** Works on the runs that are queued for one phase. Returns the function that stops taking more and waits for those in hand. */
export function startRunSlots(
  services: WorkerServices,
  phase: RunPhase,
  slots: number,
  afterRun: (run: Run) => Promise<void>,
): () => Promise<void> {
  const { db, signals, settings, log } = services;
  const leaseSeconds = settings.SLIPWAY_LEASE_SECONDS;
  const held = new Map<string, Held>();
  const inTurn = pLimit(1);
  const report = (err: unknown): void =>
    log.error(
      { err },
      outageOf(err) ? "The worker cannot use the database" : "The worker failed unexpectedly",
    );
  let draining = false;

  function hold(run: Run, renewedAt: number): void {
    const cancel = new AbortController();
    const unlisten = signals.listen(`cancel:${run.id}`, () => cancel.abort());
    // The engine gives up at half the lease, so it is long dead when another worker ends its run. An embedded database has no other.
    const leaseEnd = settings.DATABASE_URL ? (): number => entry.renewedAt + leaseSeconds * 500 : undefined;
    const done = executeRun(services, run, { signal: cancel.signal, leaseEnd })
      .then(() => afterRun(run))
      .catch(report)
      .finally(() => {
        unlisten();
        if (held.get(run.id) === entry) held.delete(run.id);
        wake();
      });
    const entry: Held = { cancel, renewedAt, done };
    held.set(run.id, entry);
  }

  async function fill(): Promise<void> {
    while (!draining && held.size < slots) {
      const askedAt = Date.now();
      const run = await claimRun(services, phase, slots > 1 && held.size === slots - 1);
      if (!run) return;
      hold(run, askedAt);
      // A cancel may have been signalled between the claim and the listening.
      await renew();
    }
  }

  function wake(): void {
    if (inTurn.pendingCount === 0) inTurn(fill).catch(report);
  }

  async function renew(): Promise<void> {
    const askedAt = Date.now();
    for (const { id, cancelRequestedAt } of held.size > 0 ? await renewLeases(db, [...held.keys()]) : []) {
      const entry = held.get(id);
      if (entry) entry.renewedAt = askedAt;
      if (cancelRequestedAt) entry?.cancel.abort();
    }
  }

  async function beat(): Promise<void> {
    await renew();
    await interruptAbandoned(services, leaseSeconds, { phase, ownIds: [...held.keys()] });
    wake();
  }

  let beating = Promise.resolve();
  const heart = setInterval(() => (beating = beat().catch(report)), (leaseSeconds * 1000) / BEATS_PER_LEASE);
  signals.listen("jobs:runs", wake);
  wake();

  return async () => {
    draining = true;
    await inTurn(() => Promise.all([...held.values()].map(({ done }) => done)));
    clearInterval(heart);
    await beating;
  };
}
