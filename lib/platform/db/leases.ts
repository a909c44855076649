import { and, eq, inArray, lte, notInArray, type SQL, sql, type SQLWrapper } from "drizzle-orm";
import type { Logger } from "pino";
import type { Db } from "./connection";
import type { Signals } from "./signals";
import { leases } from "./tables";

// Background work that can be left half done holds a lease. So work that is open and has no lease is not being done, whatever its age.

const BEATS_PER_LEASE = 12;

export type WorkKind = (typeof leases.$inferSelect)["kind"];

/** This process renews a lease until it is released. */
export interface Lease {
  /** The last successful renewal was requested at this time. */
  renewedAt: number;
  /** Gives false if that work has a lease already. */
  take(tx: Db, kind: WorkKind, subjectId: string): Promise<boolean>;
  release(): Promise<void>;
}

export interface Leases {
  /** Use this when the work is chosen in the same transaction that leases it. */
  open(): Lease;
  /** Does the work under a lease, unless it has one already. */
  hold<T>(kind: WorkKind, subjectId: string, work: () => Promise<T>): Promise<T | undefined>;
  /** Renews this process's leases, and removes those that other processes have stopped renewing. */
  beat(): Promise<void>;
  stop(): Promise<void>;
}

export function isUnleased(kind: WorkKind, subjectId: SQLWrapper): SQL {
  return sql`not exists (select from ${leases} where ${leases.kind} = ${kind} and ${leases.subjectId} = ${subjectId})`;
}

export function beatInterval(leaseSeconds: number): number {
  return (leaseSeconds * 1000) / BEATS_PER_LEASE;
}

export function startLeases(db: Db, signals: Signals, leaseSeconds: number, log: Logger): Leases {
  const held = new Map<string, Lease>();
  let wasConnected = true;

  function open(): Lease {
    const id = crypto.randomUUID();
    const lease: Lease = {
      renewedAt: Date.now(),
      async take(tx, kind, subjectId) {
        held.set(id, lease);
        const taken = await tx
          .insert(leases)
          .values({ id, kind, subjectId })
          .onConflictDoNothing()
          .returning();
        return taken.length > 0;
      },
      async release() {
        // A lease that cannot be removed now will lapse, because it is no longer renewed.
        if (held.delete(id))
          await db
            .delete(leases)
            .where(eq(leases.id, id))
            .catch((err) => log.warn({ err }, "A lease could not be released"));
      },
    };
    return lease;
  }

  async function beat(): Promise<void> {
    const [askedAt, ids, othersHadTime] = [Date.now(), [...held.keys()], wasConnected];
    wasConnected = false;
    const renewed = await db
      .update(leases)
      .set({ renewedAt: sql`now()` })
      .where(inArray(leases.id, ids))
      .returning();
    wasConnected = true;
    for (const { id } of renewed) {
      const lease = held.get(id);
      if (lease) lease.renewedAt = Math.max(lease.renewedAt, askedAt);
    }
    // When the database comes back, every lease is old. The other processes get one beat to renew theirs.
    if (!othersHadTime) return;
    const lapsed = await db
      .delete(leases)
      .where(
        and(
          notInArray(leases.id, [...held.keys()]),
          lte(leases.renewedAt, sql`now() - make_interval(secs => ${leaseSeconds})`),
        ),
      )
      .returning();
    if (lapsed.length > 0) await signals.send(db, "jobs:lost");
  }

  let beating = Promise.resolve();
  const heartbeat = setInterval(() => {
    beating = beat().catch((err) => log.error({ err }, "The leases could not be renewed"));
  }, beatInterval(leaseSeconds));

  return {
    open,
    beat,
    async hold(kind, subjectId, work) {
      const lease = open();
      try {
        return (await lease.take(db, kind, subjectId)) ? await work() : undefined;
      } finally {
        await lease.release();
      }
    },
    stop() {
      clearInterval(heartbeat);
      return beating;
    },
  };
}
