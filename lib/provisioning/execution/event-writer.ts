import { chunk, throttle } from "es-toolkit";
import type { RunEvent } from "@/lib/engine/types";
import type { Services } from "@/lib/identity/core/context";
import { lastSeqOf } from "../runs/events";
import { runEvents } from "../tables";

const BATCH_MS = 50;
const ROWS_PER_INSERT = 1000;
const MAX_LINE_LENGTH = 4000;

export interface EventWriter {
  write(event: RunEvent): void;
  /** Resolves when everything written so far is stored. */
  flush(): Promise<void>;
}

/** Numbers a run's events without gaps and stores them in batches. One worker holds a run, so there is one writer. */
export async function openEventWriter(
  { db, signals, log, settings }: Services,
  runId: string,
): Promise<EventWriter> {
  let seq = await lastSeqOf(db, runId);
  const waiting: (typeof runEvents.$inferInsert)[] = [];
  let cut = false;
  let storing = Promise.resolve();

  async function store(): Promise<void> {
    for (const rows of chunk(waiting, ROWS_PER_INSERT)) {
      await db.insert(runEvents).values(rows).onConflictDoNothing();
      waiting.splice(0, rows.length);
      await signals.send(db, `log:${runId}`);
    }
  }

  // Rows that could not be stored stay in line for the next batch. The run itself goes on.
  const flush = (): Promise<void> =>
    (storing = storing.then(store).catch((err) => log.error({ err, runId }, "Could not store a run's log")));
  const flushSoon = throttle(() => void flush(), BATCH_MS);

  return {
    write(event) {
      const limit = settings.SLIPWAY_MAX_LOG_LINES;
      // Steps are always kept, because the progress is made of them.
      if (event.type === "log" && seq >= limit) {
        if (cut) return;
        cut = true;
        event = { ...event, text: `The log ends here, at the limit of ${limit} lines. The run goes on.` };
      }
      if (event.type === "log" && event.text.length > MAX_LINE_LENGTH)
        event = { ...event, text: `${event.text.slice(0, MAX_LINE_LENGTH).toWellFormed()}…` };
      waiting.push({ runId, seq: ++seq, event });
      flushSoon();
    },
    flush,
  };
}
