import { and, eq, inArray, isNotNull, isNull, sql } from "drizzle-orm";
import type { WorkerNode } from "@/lib/clouds/controls";
import type { Activity, OpenJob } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import type { JobState } from "../core/names";
import { batchJobs, cloudCalls, nodeTasks, workloads } from "../tables";

export function jobsThatAre(db: Db, deploymentId: string, states: JobState[]): Promise<OpenJob[]> {
  const { number, name, user, queue, hosts } = batchJobs;
  return db
    .select({ number, name, user, queue, hosts })
    .from(batchJobs)
    .where(and(eq(batchJobs.deploymentId, deploymentId), inArray(batchJobs.state, states)))
    .orderBy(batchJobs.submittedAt);
}

export function runningJobs(db: Db, deploymentId: string): Promise<OpenJob[]> {
  return jobsThatAre(db, deploymentId, ["running"]);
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
  const unanswered = and(
    eq(workloads.deploymentId, deploymentId),
    // A cluster that has gone has no jobs.
    sql`${workloads.problem} is not null and ${workloads.problem} #>> '{params,code}' is distinct from 'ClusterNotFound'`,
  );
  const open = and(eq(nodeTasks.deploymentId, deploymentId), isNull(nodeTasks.finishedAt));
  const resizing = and(
    open,
    inArray(nodeTasks.kind, ["resize", "remove"]),
    isNotNull(nodeTasks.size),
    // A task that a destroy has overtaken ends at its next step.
    sql`exists (select from deployments d where d.id = ${deploymentId} and d.status = 'ready')`,
  );
  const calls = await db
    .select({ call: cloudCalls.call })
    .from(cloudCalls)
    .where(and(eq(cloudCalls.deploymentId, deploymentId), isNull(cloudCalls.finishedAt)));
  const submitted = calls.flatMap(({ call }) => (call.kind === "submitJob" ? [call.job] : []));
  return {
    jobs: [
      ...(await jobsThatAre(db, deploymentId, ["running", "queued"])),
      ...submitted.map(({ name, user, queue }) => ({ number: "", name, user, queue, hosts: [] })),
    ],
    jobsKnown: (await db.$count(workloads, unanswered)) === 0,
    resizing: (await db.$count(nodeTasks, resizing)) > 0,
    removing: (await db.$count(nodeTasks, and(open, eq(nodeTasks.kind, "remove")))) > 0,
  };
}
