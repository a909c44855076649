import { Decimal } from "decimal.js";
import { inArray, sql, type SQL } from "drizzle-orm";
import { compact, groupBy, mapValues } from "es-toolkit";
import type { Db } from "@/lib/platform/db/connection";
import { type Money, totalsOf } from "@/lib/platform/money";
import { HELD_SHARE, heldAndBilled } from "../usage/node-bills";

export interface JobEstimate {
  /** This prices the job's share of its nodes at their last known prices, or else by their bill, if either exists. */
  estimate: string | null;
  currency: string | null;
}

export const NO_ESTIMATE: JobEstimate = { estimate: null, currency: null };

/** Selects as `t` the jobs that each listed row stands for: itself, or all the tasks of its array. */
export function jobsBehind(jobIds: string[], folded: boolean): SQL {
  const listed = inArray(sql`r.id`, jobIds);
  const tasks = sql`union select r.id, j.id, j.state, j.started_at, j.ended_at from batch_jobs r
    join batch_jobs j using (deployment_id, cluster_id, array_number) where ${listed}`;
  return sql`(select r.id as row_id, r.id, r.state, r.started_at, r.ended_at from batch_jobs r where ${listed} ${folded ? tasks : undefined}) t`;
}

function estimateOf(costs: Money[]): JobEstimate {
  const [only, other] = totalsOf(costs);
  return only && !other
    ? { estimate: new Decimal(only.amount).toFixed(4), currency: only.currency }
    : NO_ESTIMATE;
}

/** Gives the estimates by the id of the listed row. `jobs` comes from `jobsBehind`. */
export async function estimatesOf(
  db: Db,
  deploymentId: string,
  jobs: SQL,
): Promise<Record<string, JobEstimate>> {
  const used = await db
    .select({
      rowId: sql<string>`t.row_id`,
      currency: sql<string>`n.currency`,
      amount: sql<string | null>`sum(u.hours::numeric * n.hourly)::text`,
      from: sql<string | null>`(min(u.day) filter (where n.hourly is null))::text`,
      to: sql<string | null>`(max(u.day) filter (where n.hourly is null))::text`,
    })
    .from(
      sql`${jobs} join node_use u on u.deployment_id = ${deploymentId} and u.holder = t.id::text
        left join nodes n on (n.deployment_id, n.id) = (u.deployment_id, u.node_id)`,
    )
    .groupBy(sql`t.row_id, n.currency`);
  const quoted = used.flatMap(({ rowId, currency, amount }) =>
    amount === null ? [] : { rowId, currency, amount },
  );
  const [from, ...later] = compact(used.flatMap(({ from, to }) => [from, to])).sort();
  const billed = from
    ? await db
        .select({
          rowId: sql<string>`t.row_id`,
          currency: sql<string>`bill.currency`,
          amount: sql<string>`sum(bill.recurring * ${HELD_SHARE})::text`,
        })
        .from(
          sql`${heldAndBilled([deploymentId], { from, to: later.at(-1) ?? from })} join ${jobs} on u.holder = t.id::text`,
        )
        .where(
          sql`not exists (select from nodes n where (n.deployment_id, n.id) = (u.deployment_id, u.node_id) and n.hourly is not null)`,
        )
        .groupBy(sql`t.row_id, bill.currency`)
    : [];
  return mapValues(
    groupBy([...quoted, ...billed], ({ rowId }) => rowId),
    estimateOf,
  );
}
