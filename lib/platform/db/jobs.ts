import PgBoss from "pg-boss";
import type { Logger } from "pino";
import type { Connection, Db } from "./connection";
import { runText } from "./rows";
import type { Signals } from "./signals";

/** The jobs of each queue carry the id that is named here. */
const QUEUES = {
  drifts: "deploymentId",
  speculations: "planId",
  alertmanagers: "teamId",
  collections: "accountId",
  workloads: "deploymentId",
  clusters: "deploymentId",
  calls: "callId",
  budgets: "teamId",
  scans: "accountId",
  imports: "accountId",
  samples: "teamId",
  deliveries: "deliveryId",
  ticks: undefined,
} as const;

type Queue = keyof typeof QUEUES;
type Payloads = { [Name in Queue]: Record<NonNullable<(typeof QUEUES)[Name]>, string> };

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
  // A start that fails throws its cause, and the errors of the timers that it leaves would only hide it.
  boss.on("error", () => {});
  await boss.start();
  // The policy `short` keeps one waiting job of each payload. No job is retried, because each is queued again.
  for (const name of Object.keys(QUEUES)) await boss.createQueue(name, { name, policy: "short" });
  await boss.schedule("ticks", "* * * * *", {}, { retryLimit: 0 });
  boss.on("error", (err) => log.error({ err }, "The job queue failed"));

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
