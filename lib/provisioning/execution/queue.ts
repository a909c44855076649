import { and, eq, inArray, isNull, notInArray, sql } from "drizzle-orm";
import { interrupted } from "@/lib/engine/types";
import { asSystem, inTransaction, type Services } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { type RunPhase, statusesWhere, WORKING } from "../core/run-states";
import { lockRun } from "../store/runs";
import { type Run, runs } from "../tables";
import { recordResult } from "./record-result";

// The runs table is its own queue, because a job queue can neither share slots between teams nor tell that a holder has died.

/**
 * Takes the oldest run of the team with the fewest at work in this phase. The last free slot goes only to a team with
 * none at work, so that no team waits behind another's hour-long runs.
 */
export async function claimRun(
  { db, signals }: Services,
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
  const [run] = await db
    .update(runs)
    .set({ status: working, heartbeatAt: sql`now()` })
    .where(eq(runs.id, sql`(${next})`))
    .returning();
  if (run) await signals.send(db, `run:${run.id}`);
  return run;
}

/** Returns those of the runs that are still this worker's. */
export function renewLeases(db: Db, ids: string[]): Promise<Pick<Run, "id" | "cancelRequestedAt">[]> {
  return db
    .update(runs)
    .set({ heartbeatAt: sql`now()` })
    .where(and(inArray(runs.id, ids), inArray(runs.status, WORKING)))
    .returning({ id: runs.id, cancelRequestedAt: runs.cancelRequestedAt });
}

/** Ends the runs whose worker has been silent this long. */
export async function interruptAbandoned(
  services: Services,
  silentSeconds: number,
  { phase, ownIds = [] }: { phase?: RunPhase; ownIds?: string[] } = {},
): Promise<void> {
  const abandoned = and(
    notInArray(runs.id, ownIds),
    isNull(runs.finishedAt),
    inArray(runs.status, statusesWhere({ phase, stage: "working" })),
    sql`coalesce(${runs.heartbeatAt}, '-infinity') <= now() - make_interval(secs => ${silentSeconds})`,
  );
  for (const run of await services.db.select().from(runs).where(abandoned)) {
    await inTransaction(asSystem(services, run.teamId, run.createdBy), async (ctx) => {
      await lockRun(ctx, run.id);
      // Its worker may have come back meanwhile.
      const [still] = await ctx.db
        .select()
        .from(runs)
        .where(and(eq(runs.id, run.id), abandoned))
        .for("update");
      if (still) await recordResult(ctx, still, interrupted(""));
    }).catch((err) => services.log.error({ err, runId: run.id }, "An abandoned run could not be ended"));
  }
}
