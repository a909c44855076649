import { and, eq, inArray, isNotNull, isNull, sql } from "drizzle-orm";
import type { Activity } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { cloudCalls, nodeTasks, workloads } from "../tables";
import { jobsThatAre } from "./running-jobs";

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
