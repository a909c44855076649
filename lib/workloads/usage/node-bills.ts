import { sql, type SQL } from "drizzle-orm";
import type { DayRange } from "@/lib/platform/calendar";

/** Selects as `bill` the deployments' bills by day and resource, with the hours that each worker node ran. */
export function billed(deploymentIds: string[], { from, to }: DayRange): SQL {
  const start = sql`b.day::timestamp at time zone 'Asia/Shanghai'`;
  return sql`(select b.day, b.resource_id, b.currency, sum(b.amount) as amount, coalesce(sum(b.amount) filter (where not b.one_off), 0) as recurring,
      case when n.service then 'service' when n.id is not null or h.id is not null then 'idle'
        when bool_or(b.product ~* 'nas|disk|ebs|volume') then 'storage' else 'shared' end as kind,
      extract(epoch from least(n.gone_at, h.ended_at, ${start} + interval '1 day') - greatest(n.started_at, h.started_at, ${start})) / 3600 as hours
    from bill_lines b
    left join nodes n on (n.deployment_id, n.id) = (b.deployment_id, b.resource_id)
    left join hosts h on (h.deployment_id, h.id) = (b.deployment_id, b.resource_id)
    where b.deployment_id in ${deploymentIds} and b.day between ${from} and ${to}
    group by b.day, b.resource_id, b.currency, n.id, n.service, n.started_at, n.gone_at, h.id, h.started_at, h.ended_at) bill`;
}

/** Selects as `u` who used how much of each worker node, beside that node's `bill`. */
export function heldAndBilled(deploymentIds: string[], range: DayRange): SQL {
  return sql`(select *, sum(hours) over (partition by day, node_id) as total from node_use
      where deployment_id in ${deploymentIds} and day between ${range.from} and ${range.to}) u
    join ${billed(deploymentIds, range)} on (bill.day, bill.resource_id) = (u.day, u.node_id) and bill.kind = 'idle'`;
}

/** This is the share of the node's day that one row of `heldAndBilled` used. */
export const HELD_SHARE = sql`(u.hours / greatest(bill.hours, u.total, 1e-9))::numeric`;
