import { and, desc, eq, gt, lte, sql, type SQL } from "drizzle-orm";
import * as z from "zod";
import type { RunEvent } from "@/lib/engine/types";
import { operation } from "@/lib/identity/core/operation";
import type { Db } from "@/lib/platform/db/connection";
import { type CursorPage, cursorPage } from "@/lib/platform/paging";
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

export const listEvents = operation({
  route: "GET /runs/{runId}/events",
  summary: "Read a run's log. The last id seen is the cursor for what comes later",
  permission: "read",
  input: z.object({
    runId: z.string(),
    cursor: z
      .string()
      .regex(/^\d{1,9}$/)
      .default("0"),
    limit: z.int().min(1).max(20_000).default(50),
  }),
  async run(ctx, { runId, cursor, limit }): Promise<CursorPage<RunEvent & { id: string }>> {
    const events = await eventsAfter(ctx.db, (await teamRun(ctx, runId)).id, Number(cursor), limit + 1);
    return cursorPage(
      events.map(({ seq, event }) => ({ id: String(seq), ...event })),
      limit,
    );
  },
});
