import { and, eq, gte, sql } from "drizzle-orm";
import { groupBy, uniq } from "es-toolkit";
import { map } from "es-toolkit/compat";
import { attribute } from "@/lib/monitoring/collection/attribution";
import { forgetReports } from "@/lib/monitoring/costs/reports";
import { billLines } from "@/lib/monitoring/tables";
import type { Db } from "@/lib/platform/db/connection";
import { billingDayOf, inBatches } from "@/lib/platform/db/rows";
import { claimResources } from "@/lib/provisioning/store/claims";
import type { Deployment } from "@/lib/provisioning/tables";
import { batchJobs, hosts } from "../tables";
import { storeUse } from "./collect-jobs";

interface Match {
  id: string;
  name: string;
  deploymentId: string;
  startedAt: Date;
  endedAt: Date;
}

/** Pairs each billed instance that no collection saw with every cluster that ran jobs on its name that day. */
function matchesSince(tx: Db, accountId: string, from: string): Promise<Match[]> {
  // A later node can have the name of one that has gone. The offset keeps these few jobs from being merged into the join.
  const unplaced = sql`(select j.deployment_id, j.started_at, j.ended_at, host
    from batch_jobs j join deployments d on d.id = j.deployment_id cross join jsonb_array_elements_text(j.hosts) host
    where d.account_id = ${accountId} and j.ended_at >= ${from}::date - 1
      and not exists (select from node_use u join hosts h on (h.deployment_id, h.id) = (u.deployment_id, u.node_id)
        left join nodes n on (n.deployment_id, n.id) = (h.deployment_id, h.id)
        where u.deployment_id = j.deployment_id and u.holder = j.id::text and h.name = host and coalesce(n.gone_at, h.ended_at, 'infinity') >= j.started_at)
    offset 0) j`;
  return tx
    .select({
      id: sql<string>`b.resource_id`,
      name: sql<string>`host`,
      deploymentId: sql<string>`j.deployment_id`,
      startedAt: sql`min(j.started_at)`.mapWith(hosts.startedAt),
      endedAt: sql`max(j.ended_at)`.mapWith(hosts.startedAt),
    })
    .from(
      sql`${unplaced} join bill_lines b on right('-' || b.name, length(host) + 1) = '-' || host
        and b.day between ${billingDayOf(sql`j.started_at`)} and ${billingDayOf(sql`j.ended_at`)}`,
    )
    .where(
      sql`b.account_id = ${accountId} and b.day >= ${from} and b.deployment_id is null and b.product = 'ecs'`,
    )
    .groupBy(sql`1, 2, 3`);
}

export function unambiguous(matches: Match[]): Match[] {
  const [byId, byName] = [groupBy(matches, ({ id }) => id), groupBy(matches, ({ name }) => name)];
  const isRival = (one: Match, other: Match): boolean =>
    other.deploymentId === one.deploymentId &&
    other.startedAt <= one.endedAt &&
    one.startedAt <= other.endedAt;
  return matches.filter(
    (match) =>
      byId[match.id]?.length === 1 &&
      byName[match.name]?.filter((other) => isRival(match, other)).length === 1,
  );
}

/**
 * A node that comes and goes between two collections is in no list, but its jobs name it and so does the bill. A name
 * that two clusters or two instances had on one day is left alone.
 */
export async function matchUnseenHosts(
  tx: Db,
  deployment: Deployment,
  from: string,
  at: Date,
): Promise<void> {
  const { id: deploymentId, teamId, accountId } = deployment;
  const own = unambiguous(await matchesSince(tx, accountId, from)).filter(
    (match) => match.deploymentId === deploymentId,
  );
  if (own.length === 0) return;
  await inBatches(own, (batch) => tx.insert(hosts).values(batch).onConflictDoNothing());
  await claimResources(tx, deploymentId, map(own, "id"));
  await attribute(tx, accountId, gte(billLines.day, from));
  const names = JSON.stringify(uniq(own.map(({ name }) => name)));
  const jobs = await tx
    .select()
    .from(batchJobs)
    .where(
      and(
        eq(batchJobs.deploymentId, deploymentId),
        sql`${batchJobs.endedAt} >= ${from}::date - 1 and ${batchJobs.hosts} ?| array(select jsonb_array_elements_text(${names}::text::jsonb))`,
      ),
    );
  await storeUse(tx, deploymentId, jobs, at);
  await forgetReports(tx, teamId);
}
