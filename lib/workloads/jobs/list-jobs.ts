import { Decimal } from "decimal.js";
import { and, desc, eq, inArray, sql, type SQL } from "drizzle-orm";
import { groupBy, omit } from "es-toolkit";
import { map } from "es-toolkit/compat";
import * as z from "zod";
import { operation } from "@/lib/identity/core/operation";
import type { Db } from "@/lib/platform/db/connection";
import { given, iso, olderThan } from "@/lib/platform/db/rows";
import { TypedText } from "@/lib/platform/input";
import { type Money, totalsOf } from "@/lib/platform/money";
import { type CursorPage, cursorPage, CursorRequest } from "@/lib/platform/paging";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { ownLogin } from "@/lib/provisioning/store/logins";
import { isOwnJob } from "../access/relations";
import { JOB_STATES } from "../core/names";
import { type BatchJob, batchJobs } from "../tables";
import { HELD_SHARE, heldAndBilled } from "../usage/node-bills";

export interface JobView extends Pick<
  BatchJob,
  "id" | "number" | "name" | "user" | "queue" | "state" | "hosts" | "cores"
> {
  /** The job is the reader's. */
  own: boolean;
  costCentre: string | null;
  submittedAt: string;
  startedAt: string | null;
  endedAt: string | null;
  /** This prices the job's share of its nodes at their last known prices, or else by their bill, if either exists. */
  estimate: string | null;
  currency: string | null;
}

function jobsWhere(
  db: Db,
  filter: SQL | undefined,
  limit: number,
): Promise<(Omit<JobView, "own" | "estimate" | "currency"> & Pick<BatchJob, "memberId">)[]> {
  const { id, number, name, user, queue, state, hosts, cores, submittedAt, startedAt, endedAt } = batchJobs;
  return db
    .select({
      ...{ id, number, name, user, queue, state, hosts, cores },
      memberId: batchJobs.memberId,
      costCentre: sql<string | null>`(select name from cost_centres where id = batch_jobs.cost_centre_id)`,
      submittedAt: iso(submittedAt),
      startedAt: iso(startedAt),
      endedAt: iso(endedAt),
    })
    .from(batchJobs)
    .where(filter)
    .orderBy(desc(submittedAt), desc(id))
    .limit(limit);
}

/** Gives each job's cost, as one amount for each of its nodes' days. */
async function costsOf(
  db: Db,
  deploymentId: string,
  jobIds: string[],
): Promise<(Money & { jobId: string })[]> {
  const own = inArray(sql`u.holder`, jobIds);
  const used = await db
    .select({
      jobId: sql<string>`u.holder`,
      day: sql<string>`u.day::text`,
      currency: sql<string>`n.currency`,
      amount: sql<string | null>`(u.hours::numeric * n.hourly)::text`,
    })
    .from(sql`node_use u left join nodes n on (n.deployment_id, n.id) = (u.deployment_id, u.node_id)`)
    .where(and(sql`u.deployment_id = ${deploymentId}`, own));
  const quoted = used.flatMap(({ amount, ...row }) => (amount === null ? [] : { ...row, amount }));
  const [from, ...later] = used.flatMap(({ amount, day }) => (amount === null ? day : [])).sort();
  if (!from) return quoted;
  const billed = await db
    .select({
      jobId: sql<string>`u.holder`,
      currency: sql<string>`bill.currency`,
      amount: sql<string>`(bill.recurring * ${HELD_SHARE})::text`,
    })
    .from(heldAndBilled(deploymentId, { from, to: later.at(-1) ?? from }))
    .where(
      and(
        own,
        sql`not exists (select from nodes n where (n.deployment_id, n.id) = (u.deployment_id, u.node_id) and n.hourly is not null)`,
      ),
    );
  return [...quoted, ...billed];
}

function estimateOf(costs: Money[]): Pick<JobView, "estimate" | "currency"> {
  const [only, other] = totalsOf(costs);
  return only && !other
    ? { estimate: new Decimal(only.amount).toFixed(4), currency: only.currency }
    : { estimate: null, currency: null };
}

export const listJobs = operation({
  route: "GET /deployments/{deploymentId}/jobs",
  summary: "List a cluster's jobs, newest first",
  permission: "read",
  input: CursorRequest.extend({
    deploymentId: z.string(),
    cursor: z.uuid().optional(),
    state: z.enum(JOB_STATES).optional(),
    user: TypedText.max(100).optional(),
    queue: TypedText.max(100).optional(),
  }),
  async run(ctx, { deploymentId, cursor, limit, state, user, queue }): Promise<CursorPage<JobView>> {
    const { id } = await teamDeployment(ctx, deploymentId);
    const login = await ownLogin(ctx, id);
    const filter = and(
      eq(batchJobs.deploymentId, id),
      given(state, (value) => eq(batchJobs.state, value)),
      given(user, (value) => eq(batchJobs.user, value)),
      given(queue, (value) => eq(batchJobs.queue, value)),
      await olderThan(ctx.db, batchJobs, batchJobs.submittedAt, cursor),
    );
    const rows = await jobsWhere(ctx.db, filter, limit + 1);
    const costs = groupBy(await costsOf(ctx.db, id, map(rows, "id")), ({ jobId }) => jobId);
    const jobs = rows.map((job) => ({
      ...omit(job, ["memberId"]),
      ...estimateOf(costs[job.id] ?? []),
      own: isOwnJob(job, ctx.actor.userId, login),
    }));
    return cursorPage(jobs, limit);
  },
});
