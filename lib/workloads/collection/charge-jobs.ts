import { subDays } from "date-fns";
import { and, eq, gte, inArray, isNotNull, isNull, lt, min, or, sql, type SQL } from "drizzle-orm";
import { compact } from "es-toolkit";
import { accounts } from "@/lib/identity/tables";
import { billDays, jobCharges } from "@/lib/monitoring/tables";
import { dayOf, type DayRange } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { type Deployment, reservations } from "@/lib/provisioning/tables";
import { batchJobs, cloudCalls, nodeTasks } from "../tables";
import { HELD_SHARE, heldAndBilled } from "../usage/node-bills";

/** Bills are collected for this month and the last. */
export const BILLED_DAYS = 62;

/** Gives jobs that nobody pays for yet to the member who is linked to their user, and to that member's cost centre. */
export async function assignPayers(tx: Db, deploymentId: string, jobIds: string[]): Promise<void> {
  const submitted = (value: SQL): SQL =>
    sql`(select ${value} from cloud_calls c where c.deployment_id = batch_jobs.deployment_id and c.call ->> 'kind' = 'submitJob' and c.result #>> '{numbers,0}' = coalesce(batch_jobs.array_number, batch_jobs.number) order by c.created_at desc limit 1)`;
  await tx.execute(sql`update batch_jobs set member_id = l.user_id, minutes = ${submitted(sql`(c.call #>> '{job,minutes}')::int`)},
    cost_centre_id = coalesce(${submitted(sql`(c.call ->> 'costCentreId')::uuid`)},
      (select c.id from cost_centres c join deployments d on d.team_id = c.team_id where d.id = l.deployment_id and c.closed_at is null and c.member_ids ? l.user_id::text order by c.name limit 1))
    from logins l where (l.deployment_id, l.name) = (batch_jobs.deployment_id, batch_jobs.user_name)
      and ${and(eq(batchJobs.deploymentId, deploymentId), isNull(batchJobs.memberId), inArray(batchJobs.id, jobIds))}`);
}

/** Gives the days whose use or bill can have changed since jobs were last charged. */
export async function openDays(
  tx: Db,
  teamId: string,
  chargedAt: Date | null | undefined,
  at: Date,
): Promise<DayRange> {
  const since = chargedAt ?? subDays(at, BILLED_DAYS);
  const [reread] = await tx
    .select({ day: min(billDays.day) })
    .from(billDays)
    .innerJoin(accounts, eq(accounts.id, billDays.accountId))
    .where(and(eq(accounts.teamId, teamId), gte(billDays.readAt, since)));
  const [from = ""] = compact([reread?.day, dayOf(subDays(since, 1))]).sort();
  return { from, to: dayOf(at) };
}

/** Works out each payer's part of the worker nodes: of their bills, of their estimates, and of what they cost now. */
export async function chargeJobs(
  tx: Db,
  { id, teamId, accountId }: Deployment,
  range: DayRange,
  at: Date,
): Promise<void> {
  if ((await tx.$count(batchJobs, and(eq(batchJobs.deploymentId, id), isNotNull(batchJobs.memberId)))) === 0)
    return;
  await tx.delete(jobCharges).where(and(eq(jobCharges.deploymentId, id), gte(jobCharges.day, range.from)));

  const parts: SQL[] = [
    sql`select u.day, u.holder::uuid as job_id, bill.currency, bill.recurring * ${HELD_SHARE} as billed, 0 as estimate, 0 as hourly
      from ${heldAndBilled([id], range)}`,
    sql`select u.day, u.holder::uuid, n.currency, 0, u.hours::numeric * n.hourly, 0
      from node_use u join nodes n on (n.deployment_id, n.id) = (u.deployment_id, u.node_id)
      where u.deployment_id = ${id} and u.day between ${range.from} and ${range.to}`,
    sql`select ${range.to}::date, j.id, n.currency, 0, 0, n.hourly * coalesce(least(1, nullif(j.cores, 0)::numeric / jsonb_array_length(j.hosts) / nullif(h.cores, 0)), 1)
      from batch_jobs j join hosts h on h.deployment_id = j.deployment_id and j.hosts ? h.name
      join nodes n on (n.deployment_id, n.id) = (h.deployment_id, h.id) and n.gone_at is null
      where j.deployment_id = ${id} and j.state = 'running'`,
  ];
  const sum = (part: string): SQL => sql`trunc(coalesce(sum(${sql.identifier(part)}), 0), 6)`;
  await tx.execute(sql`insert into job_charges (team_id, deployment_id, sandbox, day, member_id, cost_centre_id, currency, billed, estimate, hourly, hours)
    select ${teamId}::uuid, ${id}::uuid, (select sandbox from accounts where id = ${accountId}), day, member_id, cost_centre_id, currency, ${sum("billed")}, ${sum("estimate")}, ${sum("hourly")},
      case when bool_and(j.minutes is not null) filter (where hourly > 0)
        then greatest(0, sum(hourly * (j.minutes / 60.0 - extract(epoch from ${at.toISOString()}::timestamptz - j.started_at) / 3600)) / nullif(sum(hourly), 0)) end
    from (${sql.join(parts, sql` union all `)}) parts join batch_jobs j on j.id = job_id
    where member_id is not null and currency is not null group by day, member_id, cost_centre_id, currency`);
}

/** A reservation ends once its job has started or its nodes have come, because those then count themselves. */
export async function releaseReservations(tx: Db, deploymentId: string, readAt: Date): Promise<void> {
  const waiting = sql`from batch_jobs j where j.deployment_id = cloud_calls.deployment_id and j.state = 'queued'
    and coalesce(j.array_number, j.number) = cloud_calls.result #>> '{numbers,0}'`;
  const seen = tx
    .select({ id: cloudCalls.id })
    .from(cloudCalls)
    .where(
      and(
        eq(cloudCalls.deploymentId, deploymentId),
        lt(cloudCalls.finishedAt, readAt),
        sql`not exists (select from node_tasks t where t.id = cloud_calls.id and t.finished_at is null)`,
        sql`not exists (select ${waiting})`,
      ),
    );
  const rolled = tx
    .select({ id: nodeTasks.id })
    .from(nodeTasks)
    .where(
      and(
        eq(nodeTasks.deploymentId, deploymentId),
        eq(nodeTasks.kind, "roll"),
        lt(nodeTasks.finishedAt, readAt),
      ),
    );
  await tx.delete(reservations).where(or(inArray(reservations.id, seen), inArray(reservations.id, rolled)));
  // An array's shrinks with the tasks that still wait.
  await tx.execute(sql`update reservations r set hours = (call #>> '{job,hours}')::float * tasks.count / (call #>> '{job,tasks}')::int
    from cloud_calls, lateral (select count(*) ${waiting} and j.array_index is not null) tasks
    where r.id = cloud_calls.id and r.deployment_id = ${deploymentId} and call #>> '{job,tasks}' is not null and tasks.count > 0`);
}
