import PgBoss from "pg-boss";
import type { Logger } from "pino";
import type { Connection, Db } from "./connection";
import { runText } from "./rows";
import type { Signals } from "./signals";

interface Payloads {
  drifts: { deploymentId: string };
  collections: { accountId: string };
  workloads: { deploymentId: string };
  calls: { callId: string };
  budgets: { teamId: string };
  scans: { accountId: string };
  imports: { accountId: string };
  samples: { teamId: string };
  deliveries: { deliveryId: string };
  ticks: object;
}
type Queue = keyof Payloads;

/** `short` keeps one waiting job of each payload. None is retried, because each comes round again. */
const QUEUES: Record<Queue, Omit<PgBoss.Queue, "name">> = {
  drifts: { policy: "short" },
  collections: { policy: "short" },
  workloads: { policy: "short" },
  calls: { policy: "short" },
  budgets: { policy: "short" },
  scans: { policy: "short" },
  imports: { policy: "short" },
  samples: { policy: "short" },
  deliveries: { policy: "short" },
  ticks: { policy: "short" },
};

export interface Jobs {
  /** Queues a job as part of the caller's transaction. */
  enqueue<Name extends Queue>(tx: Db, queue: Name, payload: Payloads[Name]): Promise<void>;
  work<Name extends Queue>(
    queue: Name,
    slots: number,
    handler: (payload: Payloads[Name]) => Promise<void>,
  ): Promise<void>;
  stop(): Promise<void>;
}

export async function startJobs(connection: Connection, signals: Signals, log: Logger): Promise<Jobs> {
  const boss = new PgBoss({ db: { executeSql: connection.execute } });
  boss.on("error", (err) => log.error({ err }, "The job queue failed"));
  await boss.start();
  for (const [name, options] of Object.entries(QUEUES)) await boss.createQueue(name, { name, ...options });
  await boss.schedule("ticks", "* * * * *", {}, { retryLimit: 0 });

  return {
    async enqueue(tx, queue, payload) {
      // The expiry is the longest that pg-boss allows.
      await boss.send(queue, payload, {
        db: { executeSql: (text, values) => runText(tx, text, values) },
        retryLimit: 0,
        expireInHours: 23,
        singletonKey: JSON.stringify(payload),
      });
      await signals.send(tx, `jobs:${queue}`);
    },
    async work<Name extends Queue>(
      queue: Name,
      slots: number,
      handler: (payload: Payloads[Name]) => Promise<void>,
    ) {
      for (let slot = 0; slot < slots; slot++) {
        const worker = await boss.work<Payloads[Name]>(
          queue,
          { pollingIntervalSeconds: 10 },
          async (jobs) => {
            for (const { data } of jobs)
              await handler(data).catch((err) => log.error({ err, queue }, "A job failed unexpectedly"));
            boss.notifyWorker(worker);
          },
        );
        signals.listen(`jobs:${queue}`, () => boss.notifyWorker(worker));
      }
    },
    stop: () => boss.stop({ graceful: true, wait: true, timeout: 20_000 }),
  };
}
