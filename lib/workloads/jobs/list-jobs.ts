import { and, desc, eq, sql, type SQL } from "drizzle-orm";
import { omit } from "es-toolkit";
import * as z from "zod";
import { operation } from "@/lib/identity/core/operation";
import type { Db } from "@/lib/platform/db/connection";
import { given, iso, olderThan } from "@/lib/platform/db/rows";
import { TypedText } from "@/lib/platform/input";
import { type CursorPage, cursorPage, CursorRequest } from "@/lib/platform/paging";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { ownLogin } from "@/lib/provisioning/store/logins";
import { JOB_STATES } from "../core/names";
import { isOwnJob } from "../access/relations";
import { type BatchJob, batchJobs } from "../tables";

export interface JobView extends Pick<
  BatchJob,
  "id" | "number" | "name" | "user" | "queue" | "state" | "hosts" | "cores"
> {
  /** It is the reader's. */
  own: boolean;
  costCentre: string | null;
  submittedAt: string;
  startedAt: string | null;
  endedAt: string | null;
  /** Its share of its nodes at their last known prices, until the bill comes. Null if none has a price. */
  estimate: string | null;
  currency: string | null;
}

function jobsWhere(
  db: Db,
  filter: SQL | undefined,
  limit: number,
): Promise<(Omit<JobView, "own"> & Pick<BatchJob, "memberId">)[]> {
  const { id, number, name, user, queue, state, hosts, cores, submittedAt, startedAt, endedAt } = batchJobs;
  return db
    .select({
      ...{ id, number, name, user, queue, state, hosts, cores },
      memberId: batchJobs.memberId,
      costCentre: sql<string | null>`(select name from cost_centres where id = batch_jobs.cost_centre_id)`,
      submittedAt: iso(submittedAt),
      startedAt: iso(startedAt),
      endedAt: iso(endedAt),
      estimate: sql<string | null>`(select round(sum(u.hours::numeric * n.hourly), 4)::text
        from node_use u join nodes n on (n.deployment_id, n.id) = (u.deployment_id, u.node_id)
        where u.deployment_id = batch_jobs.deployment_id and u.holder = batch_jobs.id::text)`,
      currency: sql<
        string | null
      >`(select max(currency) from fleets where fleets.deployment_id = batch_jobs.deployment_id)`,
    })
    .from(batchJobs)
    .where(filter)
    .orderBy(desc(submittedAt), desc(id))
    .limit(limit);
}

export const listJobs = operation({
  route: "GET /deployments/{deploymentId}/jobs",
  summary: "List a cluster's jobs, newest first",
  query: "jobs",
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
      olderThan(batchJobs, batchJobs.submittedAt, cursor),
    );
    const jobs = (await jobsWhere(ctx.db, filter, limit + 1)).map((job) => ({
      ...omit(job, ["memberId"]),
      own: isOwnJob(job, ctx.actor.userId, login),
    }));
    return cursorPage(jobs, limit);
  },
});
