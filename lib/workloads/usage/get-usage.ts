import { Decimal } from "decimal.js";
import { sql } from "drizzle-orm";
import { sumBy } from "es-toolkit";
import * as z from "zod";
import type { WorkloadKind } from "@/lib/blueprints/blueprint";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { operation } from "@/lib/identity/core/operation";
import { CostsRequest } from "@/lib/monitoring/costs/get-costs";
import { Day } from "@/lib/monitoring/costs/inputs";
import { dayOf, type DayRange, shiftDay } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { sumOf } from "@/lib/platform/db/rows";
import { found, invalid } from "@/lib/platform/errors";
import { parseInput } from "@/lib/platform/input";
import { total } from "@/lib/platform/money";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { USAGE_GROUPINGS, type UsageGrouping } from "../core/names";
import { supported } from "../store/open-workload";
import { poolDeploymentsOf } from "../store/pools";
import { billed, HELD_SHARE, heldAndBilled } from "./node-bills";

const GROUPINGS: Partial<Record<WorkloadKind, readonly UsageGrouping[]>> = {
  jobs: ["user", "queue", "job"],
  pods: ["namespace"],
  pools: ["namespace"],
};
const USUAL_DAYS = 30;
const MAX_ROWS = 5000;

export interface UsageRow {
  id: string;
  /** `others` sums what did not fit, `unseen` is time without an API server, and `service` is manager, login and master nodes. */
  kind: UsageGrouping | "others" | "unseen" | "idle" | "service" | "storage" | "shared";
  label: string;
  amount: string;
  currency: string;
  /** This part of the amount went on jobs that a spot interruption ended. */
  lost: string;
  nodeHours: number;
}

function heldRows(
  db: Db,
  deploymentIds: string[],
  range: DayRange,
  by: UsageGrouping,
): Promise<Omit<UsageRow, "kind">[]> {
  const key = { user: sql`j.user_name`, queue: sql`j.queue`, job: sql`u.holder`, namespace: sql`u.holder` }[
    by
  ];
  const label = by === "job" ? sql`j.number || ' ' || j.name || ' (' || j.user_name || ')'` : key;
  const share = sql`bill.amount * ${HELD_SHARE}`;
  return db
    .select({
      id: sql<string>`${key}`,
      label: sql<string>`max(${label})`,
      currency: sql<string>`bill.currency`,
      amount: sql<string>`trim_scale(trunc(sum(${share}), 4))::text`,
      lost: sql<string>`trim_scale(trunc(coalesce(sum(${share}) filter (where j.state = 'interrupted'), 0), 4))::text`,
      nodeHours: sql`round(sum(u.hours)::numeric, 2)`.mapWith(Number),
    })
    .from(
      sql`${heldAndBilled(deploymentIds, range)}
        left join batch_jobs j on j.id = ${by === "namespace" ? sql`null` : sql`u.holder::uuid`}`,
    )
    .groupBy(sql`1, 3`)
    .orderBy(sql`sum(${share}) desc, 1`);
}

/** Each node's bill for a day is split by who held how much of it. Idle is what is left, so the rows add up exactly. */
export const getUsage = operation({
  route: "GET /deployments/{deploymentId}/usage",
  summary: "Split a deployment's bill by user, queue, job or namespace. A cluster's includes its pools",
  permission: "read",
  input: z.object({
    deploymentId: z.string(),
    by: z.enum(USAGE_GROUPINGS).optional(),
    from: Day.optional().describe("By default, 30 days up to `to`"),
    to: Day.optional().describe("By default, yesterday"),
  }),
  async run(ctx, request): Promise<UsageRow[]> {
    const deployment = await teamDeployment(ctx, request.deploymentId);
    const { workload } = await loadBlueprint(deployment.blueprintId);
    const pools = workload === "pools" ? await poolDeploymentsOf(ctx, deployment) : [];
    const ids = [deployment, ...pools].map(({ id }) => id);
    const groupings = supported(workload && GROUPINGS[workload]);
    const {
      by = found(groupings[0]),
      to = shiftDay(dayOf(new Date()), -1),
      from = shiftDay(to, 1 - USUAL_DAYS),
    } = request;
    if (!groupings.includes(by))
      throw invalid([{ path: "by", code: "oneOf", params: { values: groupings.join(", ") } }]);
    const range = parseInput(CostsRequest, { from, to });

    const held = await heldRows(ctx.db, ids, range, by);
    const parts = await ctx.db
      .select({
        kind: sql<UsageRow["kind"]>`kind`,
        currency: sql<string>`currency`,
        amount: sumOf(sql`amount`),
      })
      .from(billed(ids, range))
      .groupBy(sql`kind, currency`)
      .orderBy(sql`kind, currency`);

    const summed = (kind: UsageRow["kind"], currency: string, rows: typeof held): UsageRow => ({
      ...{ kind, currency, id: `${kind}:${currency}`, label: kind },
      amount: total(rows.map(({ amount }) => amount)),
      lost: total(rows.map(({ lost }) => lost)),
      nodeHours: sumBy(rows, ({ nodeHours }) => nodeHours),
    });
    return parts.flatMap(({ kind, currency, amount }): UsageRow[] => {
      const own = kind === "idle" ? held.filter((row) => row.currency === currency) : [];
      const rest = own.slice(MAX_ROWS);
      return [
        ...own.slice(0, MAX_ROWS).map((row): UsageRow => ({
          ...row,
          id: `${by}:${currency}:${row.id}`,
          kind: by === "namespace" && !row.id ? "unseen" : by,
        })),
        ...(rest.length > 0 ? [summed("others", currency, rest)] : []),
        {
          ...summed(kind, currency, []),
          amount: new Decimal(amount).minus(summed(kind, currency, own).amount).toFixed(),
        },
      ];
    });
  },
});
