import { and, desc, eq, gt, lte, sql, type SQL } from "drizzle-orm";
import * as z from "zod";
import type { RunEvent } from "@/lib/engine/types";
import { operation } from "@/lib/identity/core/operation";
import type { Db } from "@/lib/platform/db/connection";
import { teamRun } from "../store/runs";
import { runEvents } from "../tables";

export interface NumberedEvent {
  seq: number;
  event: RunEvent;
}

export function eventsAfter(
  db: Db,
  runId: string,
  after: number,
  limit: number,
  filter?: SQL,
): Promise<NumberedEvent[]> {
  return db
    .select({ seq: runEvents.seq, event: runEvents.event })
    .from(runEvents)
    .where(and(eq(runEvents.runId, runId), gt(runEvents.seq, after), filter))
    .orderBy(runEvents.seq)
    .limit(limit);
}

export function stepsBetween(db: Db, runId: string, after: number, upTo: number): Promise<NumberedEvent[]> {
  return eventsAfter(db, runId, after, upTo, and(lte(runEvents.seq, upTo), sql`event ->> 'type' = 'step'`));
}

export async function lastSeqOf(db: Db, runId: string): Promise<number> {
  const own = eq(runEvents.runId, runId);
  const [last] = await db.select().from(runEvents).where(own).orderBy(desc(runEvents.seq)).limit(1);
  return last?.seq ?? 0;
}

export const readEvents = operation({
  query: "events",
  permission: "read",
  input: z.object({
    runId: z.string(),
    after: z.int32().min(0),
    limit: z.int().min(1).max(20_000),
  }),
  async run({ db, actor }, { runId, after, limit }): Promise<NumberedEvent[]> {
    return eventsAfter(db, (await teamRun({ db, actor }, runId)).id, after, limit);
  },
});
