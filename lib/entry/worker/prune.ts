import { subDays } from "date-fns";
import { and, eq, inArray, lt, ne, sql } from "drizzle-orm";
import type { Services } from "@/lib/identity/core/context";
import { invitations, notifications, signIns } from "@/lib/identity/tables";
import { fleetSamples, silences, spotPrices, spotStock } from "@/lib/monitoring/tables";
import { dayOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { attempts, installation } from "@/lib/platform/db/tables";
import { runEvents, runs, speculativePlans } from "@/lib/provisioning/tables";
import { cloudCalls, queueSamples } from "@/lib/workloads/tables";

const RUNS_PER_TICK = 50;

/** The embedded database has no autovacuum. Without this it would only grow, and its planner would have no statistics. */
async function vacuumEmbedded(db: Db): Promise<void> {
  const today = { name: "tidiedOn", value: dayOf(new Date()) };
  const [due] = await db
    .insert(installation)
    .values(today)
    .onConflictDoUpdate({
      target: installation.name,
      set: today,
      setWhere: ne(installation.value, today.value),
    })
    .returning();
  if (due) await db.execute(sql`vacuum analyze`);
}

/** Removes what has lapsed and, if the settings say so, what is old. Bills, the nodes that explain them, daily totals and the audit trail always stay. */
export async function prune({ db, settings }: Services): Promise<void> {
  const now = new Date();
  const { SLIPWAY_KEEP_LOG_DAYS: logDays, SLIPWAY_KEEP_SAMPLE_DAYS: sampleDays } = settings;
  await db.delete(signIns).where(lt(signIns.expiresAt, now));
  await db.delete(invitations).where(lt(invitations.expiresAt, now));
  await db.delete(attempts).where(lt(attempts.expire, +now));
  await db.delete(speculativePlans).where(lt(speculativePlans.createdAt, subDays(now, 1)));
  await db.delete(silences).where(lt(silences.until, now));
  const unreserved = sql`not exists (select from reservations where reservations.id = cloud_calls.id)`;
  await db.delete(cloudCalls).where(and(lt(cloudCalls.finishedAt, subDays(now, 1)), unreserved));
  if (!settings.DATABASE_URL) await vacuumEmbedded(db);
  if (logDays > 0) {
    const old = db
      .select({ id: runs.id })
      .from(runs)
      .where(and(lt(runs.finishedAt, subDays(now, logDays)), eq(runs.logPruned, false)))
      .limit(RUNS_PER_TICK);
    await db.transaction(async (tx) => {
      const ids = (
        await tx.update(runs).set({ logPruned: true }).where(inArray(runs.id, old)).returning({ id: runs.id })
      ).map(({ id }) => id);
      await tx.delete(runEvents).where(and(inArray(runEvents.runId, ids), sql`event ->> 'type' = 'log'`));
    });
    await db.delete(notifications).where(lt(notifications.createdAt, subDays(now, logDays)));
  }
  if (sampleDays > 0) {
    const before = subDays(now, sampleDays);
    // A sample holds until the next, so the last one before the cutoff stays.
    for (const [table, series] of [
      [fleetSamples, sql`deployment_id`],
      [queueSamples, sql`deployment_id, queue`],
      [spotPrices, sql`account_id, region, instance_type, zone`],
      [spotStock, sql`account_id, region, instance_type, zone`],
    ] as const) {
      await db
        .delete(table)
        .where(
          and(
            lt(table.at, before),
            sql`(${series}, at) not in (select ${series}, max(at) from ${table} where ${lt(table.at, before)} group by ${series})`,
          ),
        );
    }
  }
}
