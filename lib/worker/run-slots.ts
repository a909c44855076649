import pLimit from "p-limit";
import type { Services } from "@/lib/context";
import type { Run } from "@/lib/db/schema";
import { outageOf } from "@/lib/outage";
import { executeRun } from "@/lib/runs/execute-run";
import { claimRun, interruptAbandoned, renewLeases } from "@/lib/runs/queue";

const BEATS_PER_LEASE = 12;

interface Held {
  cancel: AbortController;
  renewedAt: number;
  done: Promise<void>;
}

/** Works on queued runs. Returns the function that stops taking more and waits for those in hand. */
export function startRunSlots(
  services: Services,
  afterRun: (run: Run) => Promise<void>,
): () => Promise<void> {
  const { db, signals, settings, log } = services;
  const { SLIPWAY_RUN_SLOTS: slots, SLIPWAY_LEASE_SECONDS: leaseSeconds } = settings;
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
      const run = await claimRun(services, slots > 1 && held.size === slots - 1);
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
    await interruptAbandoned(services, leaseSeconds, [...held.keys()]);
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
