import { createServer, type ServerResponse } from "node:http";
import { sql, type SQL } from "drizzle-orm";
import { mapValues } from "es-toolkit";
import { collectDefaultMetrics, Gauge, Histogram, register } from "prom-client";
import { actorOfBearer } from "@/lib/identity/auth/tokens";
import type { Services } from "@/lib/identity/core/context";
import { getFleetMetrics } from "@/lib/monitoring/metrics/fleet-metrics";
import { ERROR_STATUS, isAppError } from "@/lib/platform/errors";
import { QUEUED } from "@/lib/provisioning/core/run-states";
import { lastBackupTime } from "./daily-backups";
import { listen } from "./process";

/** Each query gives `value`, and a column for each label. */
const GAUGES: [name: string, help: string, labels: string[], query: SQL][] = [
  ["runs", "Runs by status", ["status"], sql`select status, count(*) as value from runs group by 1`],
  [
    "deployments",
    "Deployments by status",
    ["status"],
    sql`select status, count(*) as value from deployments where removed_at is null group by 1`,
  ],
  [
    "run_queue_seconds",
    "How long the oldest queued run has waited",
    [],
    sql`select coalesce(extract(epoch from now() - min(coalesce(confirmed_at, created_at))), 0) as value from runs where finished_at is null and status in ${QUEUED}`,
  ],
  [
    "expired_deployments",
    "Deployments that outlive their expiry",
    [],
    sql`select count(*) as value from deployments where removed_at is null and status in ('ready', 'incomplete') and expires_at < now()`,
  ],
  [
    "failing_collections",
    "Kinds of data that an account does not give",
    [],
    sql`select count(*) as value from collections join accounts on id = account_id where problem is not null and removed_at is null`,
  ],
  [
    "deliveries",
    "Notification deliveries by status",
    ["status"],
    sql`select status, count(*) as value from deliveries group by 1`,
  ],
];

/** A fleet's figures show money, so they are added only for a token. */
async function metricsFor(services: Services, authorization: string | undefined): Promise<string> {
  if (!authorization) return register.metrics();
  const fleet = await getFleetMetrics({
    ...services,
    actor: await actorOfBearer(services.db, authorization),
  });
  return `${await register.metrics()}\n${fleet}`;
}

/** Metrics have their own port, so that the proxy need not hide them. Returns the function that times a response. */
export async function serveMetrics(services: Services): Promise<(response: ServerResponse) => void> {
  const { db, settings } = services;
  if (!settings.SLIPWAY_METRICS_PORT) return () => {};
  collectDefaultMetrics();
  // These gauges are named like counters, which `promtool` refuses. Each is the sum of the gauge without the suffix.
  for (const name of ["handles", "requests", "resources"])
    register.removeSingleMetric(`nodejs_active_${name}_total`);
  for (const [name, help, labelNames, query] of GAUGES) {
    new Gauge({
      name: `slipway_${name}`,
      help,
      labelNames,
      async collect() {
        const { rows } = await db.execute(query);
        this.reset();
        for (const { value, ...labels } of rows) this.set(mapValues(labels, String), Number(value));
      },
    });
  }
  new Gauge({
    name: "slipway_last_backup_timestamp_seconds",
    help: "When the newest daily backup on this machine was written, or 0",
    async collect() {
      this.set(Number((await lastBackupTime(settings)) ?? 0) / 1000);
    },
  });
  const durations = new Histogram({
    name: "slipway_http_seconds",
    help: "Time to answer a request",
    labelNames: ["status"],
  });
  const server = createServer(({ headers }, response) => {
    metricsFor(services, headers.authorization).then(
      (text) => response.writeHead(200, { "content-type": register.contentType }).end(text),
      (error) => response.writeHead(isAppError(error) ? ERROR_STATUS[error.problem.code] : 503).end(),
    );
  });
  await listen(server, settings.HOST, settings.SLIPWAY_METRICS_PORT, "SLIPWAY_METRICS_PORT");
  return (response) => {
    const end = durations.startTimer();
    response.on(
      "finish",
      () =>
        response.getHeader("content-type") !== "text/event-stream" && end({ status: response.statusCode }),
    );
  };
}
