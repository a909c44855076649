import { and, eq, gt } from "drizzle-orm";
import { isStillAllowed } from "@/lib/auth/still-allowed";
import type { Context } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { runEvents } from "@/lib/db/schema";
import type { RunEvent } from "@/lib/engine/types";
import { authorize } from "@/lib/teams/roles";
import { isBusy, type RunStatus } from "./status";
import { teamRun } from "./store";

const BATCH_SIZE = 2000;
const MOST_EVENTS = 2 ** 31 - 1;
/** An empty update this often keeps proxies from closing a quiet stream. */
const KEEP_ALIVE_MS = 15_000;

export interface NumberedEvent {
  seq: number;
  event: RunEvent;
}

export interface RunUpdate {
  events: NumberedEvent[];
  status: RunStatus;
  /** Nothing more comes until someone acts on the run. */
  last: boolean;
}

function eventsAfter(db: Db, runId: string, after: number, limit: number): Promise<NumberedEvent[]> {
  return db
    .select({ seq: runEvents.seq, event: runEvents.event })
    .from(runEvents)
    .where(and(eq(runEvents.runId, runId), gt(runEvents.seq, after)))
    .orderBy(runEvents.seq)
    .limit(limit);
}

export async function readEvents(
  { db, actor }: Context,
  id: unknown,
  after: number,
  limit: number,
): Promise<NumberedEvent[]> {
  authorize(actor, "read");
  return eventsAfter(db, (await teamRun(db, actor.teamId, id)).id, after, limit);
}

async function* updates(
  { db, signals, actor }: Context,
  runId: string,
  after: number,
  stop: AbortSignal,
): AsyncGenerator<RunUpdate> {
  let wake = (): void => {};
  const unlisten = signals.listen(`run:${runId}`, () => wake());
  let checkAccessAt = 0;
  const unwatch = signals.listen(`access:${actor.userId}`, () => {
    checkAccessAt = 0;
    wake();
  });
  stop.addEventListener("abort", () => wake());
  try {
    while (!stop.aborted) {
      // Listening starts before reading, and status is read before events, so nothing falls between.
      const woken = new Promise<void>((resolve) => (wake = resolve));
      if (Date.now() >= checkAccessAt) {
        checkAccessAt = Date.now() + KEEP_ALIVE_MS;
        if (!(await isStillAllowed(db, actor))) return;
      }
      const { status } = await teamRun(db, actor.teamId, runId);
      const events = await eventsAfter(db, runId, after, BATCH_SIZE);
      after = events.at(-1)?.seq ?? after;
      const caughtUp = events.length < BATCH_SIZE;
      const last = caughtUp && !isBusy(status);
      yield { events, status, last };
      if (last) return;
      if (!caughtUp) continue;
      const keepAlive = setTimeout(wake, KEEP_ALIVE_MS);
      await woken;
      clearTimeout(keepAlive);
    }
  } finally {
    unlisten();
    unwatch();
  }
}

/** A run's events after the given number, in order, each once, for as long as the run is busy. */
export async function followRun(
  ctx: Context,
  id: unknown,
  after: number,
  stop: AbortSignal,
): Promise<AsyncGenerator<RunUpdate>> {
  authorize(ctx.actor, "read");
  const run = await teamRun(ctx.db, ctx.actor.teamId, id);
  return updates(ctx, run.id, after, stop);
}

/** Resolves when no worker has the run, or on `stop`. */
export async function untilRested(
  ctx: Context,
  id: unknown,
  stop = new AbortController().signal,
): Promise<void> {
  for await (const { last } of await followRun(ctx, id, MOST_EVENTS, stop)) if (last) return;
}
