import { and, eq, inArray, isNull, sql } from "drizzle-orm";
import { Counter, Gauge, Registry } from "prom-client";
import type { Context } from "@/lib/identity/core/context";
import { severityOf } from "@/lib/identity/core/notification-kinds";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { accounts, teams } from "@/lib/identity/tables";
import { rowWhere } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import { visibleTo } from "@/lib/provisioning/store/deployments";
import { deployments } from "@/lib/provisioning/tables";
import { firedAlerts } from "../alerts/fired-alerts";
import { budgetsOf } from "../budgets/budget-status";
import { alerts, fleets } from "../tables";

type Labels = Record<string, string>;

interface Metric {
  name: string;
  help: string;
  /** Samples with the same labels are added up. */
  samples: [labels: Labels, value: number][];
}

async function ofFleets({ db, actor }: Context): Promise<Metric[]> {
  const rows = await db
    .select({
      fleet: fleets,
      labels: {
        deployment: deployments.name,
        blueprint: deployments.blueprintId,
        account: accounts.name,
        region: deployments.region,
        sandbox: sql<string>`${accounts.sandbox}::text`,
      },
      interruptions: sql<number>`(select count(*)::int from nodes where nodes.deployment_id = deployments.id and ending in ('interrupted', 'lost'))`,
    })
    .from(fleets)
    .innerJoin(deployments, eq(deployments.id, fleets.deploymentId))
    .innerJoin(accounts, eq(accounts.id, deployments.accountId))
    .where(and(visibleTo(actor), inArray(deployments.status, ["ready", "incomplete"])));
  const each = (name: string, help: string, value: (row: (typeof rows)[number]) => number): Metric => ({
    name,
    help,
    samples: rows.map((row) => [row.labels, value(row)]),
  });
  return [
    each("nodes", "Running nodes", ({ fleet }) => fleet.running),
    each("wanted_nodes", "Nodes that should run at least", ({ fleet }) => fleet.wanted),
    each("spot_nodes", "Running spot nodes", ({ fleet }) => fleet.spot),
    each(
      "spot_ratio",
      "Share of the running nodes that are spot",
      ({ fleet }) => fleet.spot / (fleet.running || 1),
    ),
    each(
      "unpriced_nodes",
      "Running nodes that the burn rate lacks a price for",
      ({ fleet }) => fleet.unpriced,
    ),
    each(
      "interruptions_total",
      "Spot nodes that the cloud has taken back",
      ({ interruptions }) => interruptions,
    ),
    each("collected_timestamp_seconds", "When the nodes were last seen", ({ fleet }) => +fleet.at / 1000),
    {
      name: "burn_rate",
      help: "What the running nodes cost per hour",
      samples: rows.flatMap(({ fleet, labels }) =>
        fleet.rates.map(({ currency, hourly }): [Labels, number] => [
          { ...labels, currency },
          Number(hourly),
        ]),
      ),
    },
  ];
}

/** A budget can count the spend of any account, so a token that is limited to some sees none. */
async function ofBudgets({ db, actor }: Context): Promise<Metric[]> {
  const all = actor.token?.accountIds ? [] : await budgetsOf(db, actor.teamId, new Date());
  const views = all.filter(({ budget }) => !budget.lapsed).map(({ view }) => view);
  const each = (
    name: string,
    help: string,
    value: (view: (typeof views)[number]) => string | boolean,
  ): Metric => ({
    name: `budget_${name}`,
    help,
    samples: views.map((view) => {
      const { id, name, currency, sandbox, deploymentId } = view;
      const labels = { budget_id: id, budget: name, deployment: deploymentId ? name : "", currency };
      return [{ ...labels, sandbox: String(sandbox) }, Number(value(view))];
    }),
  });
  return [
    each("amount", "The budget for its present period", ({ amount }) => amount),
    each("spent", "What is spent of the budget", ({ outlook }) => outlook.spent),
    each("forecast", "What will be spent by the end of the period", ({ outlook }) => outlook.forecast),
    each("enforced", "1 while the budget refuses new jobs and nodes", ({ enforced }) => enforced),
  ];
}

async function ofAlerts({ db, actor }: Context): Promise<Metric> {
  const accountIds = actor.token?.accountIds;
  const open = await firedAlerts(
    db,
    actor.teamId,
    and(isNull(alerts.resolvedAt), accountIds && inArray(alerts.scope, accountIds)),
  );
  return {
    name: "open_alerts",
    help: "Alerts that have fired and not resolved",
    samples: open.map(({ alert: { kind, sandbox, acknowledgedAt }, deployment, silence }) => {
      const state = silence ? "silenced" : acknowledgedAt ? "acknowledged" : "firing";
      return [
        {
          kind,
          severity: severityOf(kind),
          state,
          deployment: deployment?.name ?? "",
          sandbox: String(sandbox),
        },
        1,
      ];
    }),
  };
}

export const METRICS_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** Gives the team's figures in Prometheus's text format. They are as old as the last collection. */
export const getFleetMetrics = operation({
  permission: "read",
  input: NoInput,
  async run(ctx): Promise<string> {
    const team = found(await rowWhere(ctx.db, teams, eq(teams.id, ctx.actor.teamId)));
    const registry = new Registry();
    registry.setDefaultLabels({ team: team.name, team_id: team.id });
    for (const { name, help, samples } of [
      ...(await ofFleets(ctx)),
      ...(await ofBudgets(ctx)),
      await ofAlerts(ctx),
    ]) {
      const config = {
        name: `slipway_${name}`,
        help,
        labelNames: Object.keys(samples[0]?.[0] ?? {}),
        registers: [registry],
      };
      if (samples.length === 0) continue;
      const metric = name.endsWith("_total") ? new Counter(config) : new Gauge(config);
      for (const [labels, value] of samples) metric.inc(labels, value);
    }
    return registry.metrics();
  },
});
