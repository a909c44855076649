import { and, eq, inArray, isNull, sql, type SQL } from "drizzle-orm";
import { pick } from "es-toolkit";
import type { WorkerNode } from "@/lib/clouds/controls";
import type { Activity, OpenJob } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import { deployments } from "@/lib/provisioning/tables";
import type { JobState } from "../core/names";
import { type BatchJob, batchJobs, cloudCalls } from "../tables";

/** Lists a deployment's jobs in these states, oldest first. */
export function jobsInStates(db: Db, deploymentId: string, states: JobState[]): Promise<BatchJob[]> {
  const own = and(eq(batchJobs.deploymentId, deploymentId), inArray(batchJobs.state, states));
  return db.select().from(batchJobs).where(own).orderBy(batchJobs.submittedAt);
}

export function runningJobs(db: Db, deploymentId: string): Promise<BatchJob[]> {
  return jobsInStates(db, deploymentId, ["running"]);
}

export function queueCounts(
  queue: string,
  nodes: WorkerNode[],
  jobs: OpenJob[],
): Record<"busy" | "idle" | "starting", number> {
  const working = new Set(jobs.flatMap(({ hosts }) => hosts));
  const count = (state: WorkerNode["state"], busy: boolean): number =>
    nodes.filter((node) => node.group === queue && node.state === state && working.has(node.name) === busy)
      .length;
  return { busy: count("up", true), idle: count("up", false), starting: count("starting", false) };
}

export async function activityOf(db: Db, deploymentId: string): Promise<Activity> {
  const hasTask = (condition: SQL): SQL<boolean> =>
    sql`exists (select from node_tasks t where t.deployment_id = deployments.id and t.finished_at is null and ${condition})`;
  const [flags] = await db
    .select({
      // A cluster that has gone is known to have no jobs.
      jobsKnown: sql<boolean>`not exists (select from workloads w where w.deployment_id = deployments.id
        and w.problem is not null and w.problem #>> '{params,code}' is distinct from 'ClusterNotFound')`,
      // A task that a destroy has overtaken ends at its next step, so it does not count.
      resizing: hasTask(
        sql`t.kind in ('resize', 'remove') and t.size is not null and deployments.status = 'ready'`,
      ),
      removing: hasTask(sql`t.kind = 'remove'`),
    })
    .from(deployments)
    .where(eq(deployments.id, deploymentId));
  const calls = await db
    .select({ call: cloudCalls.call })
    .from(cloudCalls)
    .where(and(eq(cloudCalls.deploymentId, deploymentId), isNull(cloudCalls.finishedAt)));
  const submitted = calls.flatMap(({ call }) => (call.kind === "submitJob" ? [call.job] : []));
  const open = await jobsInStates(db, deploymentId, ["running", "queued"]);
  const jobs = [...open, ...submitted.map((job) => ({ ...job, number: "", hosts: [] }))];
  return {
    ...found(flags),
    jobs: jobs.map((job) => pick(job, ["number", "name", "user", "queue", "hosts"])),
  };
}
