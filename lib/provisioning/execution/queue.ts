import { and, eq, inArray, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import { interrupted } from "@/lib/engine/types";
import type { Services } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { isUnleased, type Lease } from "@/lib/platform/db/leases";
import { type RunPhase, statusesWhere } from "../core/run-states";
import { forEachOpenRun } from "../store/runs";
import { type Run, runs } from "../tables";
import { recordResult } from "./record-result";

// The runs table is its own queue, because a job queue cannot share slots between teams.

/**
 * Takes the oldest run of the team with the fewest at work in this phase. The last free slot goes only to a team with
 * none at work, so that no team waits behind another's hour-long runs.
 */
export async function claimRun(
  { db, signals }: Services,
  lease: Lease,
  phase: RunPhase,
  lastSlot: boolean,
): Promise<Run | undefined> {
  const [working] = statusesWhere({ phase, stage: "working" });
  const atWork = sql`(select count(*) from runs other where other.team_id = runs.team_id and other.finished_at is null and other.status = ${working})`;
  const next = db
    .select({ id: runs.id })
    .from(runs)
    .where(
      and(
        isNull(runs.finishedAt),
        inArray(runs.status, statusesWhere({ phase, stage: "queued" })),
        lastSlot ? sql`(${atWork} = 0 or (select count(*) from teams) = 1)` : undefined,
      ),
    )
    .orderBy(atWork, sql`coalesce(${runs.confirmedAt}, ${runs.createdAt})`)
    .limit(1)
    .for("update", { skipLocked: true });
  return db.transaction(async (tx) => {
    const [run] = await tx
      .update(runs)
      .set({ status: working })
      .where(eq(runs.id, sql`(${next})`))
      .returning();
    if (!run) return undefined;
    await lease.take(tx, phase, run.id);
    await signals.send(tx, `run:${run.id}`);
    return run;
  });
}

/** Picks the runs that someone has asked to stop. */
export function cancelledAmong(db: Db, ids: string[]): Promise<{ id: string }[]> {
  return db
    .select({ id: runs.id })
    .from(runs)
    .where(and(inArray(runs.id, ids), isNotNull(runs.cancelRequestedAt)));
}

/** Ends the runs that have lost their worker. */
export async function interruptAbandoned(services: Services): Promise<void> {
  const unleasedIn = (phase: RunPhase): SQL | undefined =>
    and(inArray(runs.status, statusesWhere({ phase, stage: "working" })), isUnleased(phase, runs.id));
  await forEachOpenRun(services, or(unleasedIn("plan"), unleasedIn("apply")), (ctx, run) =>
    recordResult(ctx, run, interrupted("")),
  );
}
