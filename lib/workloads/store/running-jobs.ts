import { and, eq, inArray } from "drizzle-orm";
import type { WorkerNode } from "@/lib/clouds/controls";
import type { OpenJob } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import type { JobState } from "../core/names";
import { batchJobs } from "../tables";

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
