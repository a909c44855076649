import type { PGlite } from "@electric-sql/pglite";
import { sql } from "drizzle-orm";
import PgBoss from "pg-boss";
import type { Logger } from "pino";
import type { Db } from "./connection";
import type { Signals } from "./signals";

const RUN_QUEUE = "runs";

export interface Jobs {
  /** Queues the next phase of a run as part of the caller's transaction. */
  enqueueRun(tx: Db, runId: string): Promise<void>;
  workOnRuns(slots: number, handler: (runId: string) => Promise<void>): Promise<void>;
  stop(): Promise<void>;
}

/** Lets pg-boss, which writes `$1` placeholders, run a statement inside a Drizzle transaction. */
function within(tx: Db): PgBoss.Db {
  return {
    executeSql(text, values) {
      const parts = text.split(/\$(\d+)/);
      const chunks = parts.map((part, at) =>
        at % 2 ? sql.param(values[Number(part) - 1] ?? null) : sql.raw(part),
      );
      return tx.execute(sql.join(chunks));
    },
  };
}

export async function startJobs(client: PGlite, signals: Signals, log: Logger): Promise<Jobs> {
  const boss = new PgBoss({
    db: {
      // Only `exec` takes several statements, and only `query` takes parameters.
      executeSql: async (text, values?: unknown[]) =>
        values?.length ? client.query(text, values) : ((await client.exec(text)).at(-1) ?? { rows: [] }),
    },
  });
  boss.on("error", (err) => log.error({ err }, "The job queue failed"));
  await boss.start();
  await boss.createQueue(RUN_QUEUE);

  return {
    async enqueueRun(tx, runId) {
      // A run spends money, so it is never repeated unasked; the expiry is the longest that pg-boss allows.
      await boss.send(RUN_QUEUE, { runId }, { db: within(tx), retryLimit: 0, expireInHours: 23 });
      await signals.send(tx, "jobs");
    },
    async workOnRuns(slots, handler) {
      for (let slot = 0; slot < slots; slot++) {
        const worker = await boss.work<{ runId: string }>(RUN_QUEUE, async (jobs) => {
          for (const job of jobs) await handler(job.data.runId);
          boss.notifyWorker(worker);
        });
        signals.listen("jobs", () => boss.notifyWorker(worker));
      }
    },
    stop: () => boss.stop({ graceful: true, wait: true, timeout: 2 * 60 * 60 * 1000 }),
  };
}
