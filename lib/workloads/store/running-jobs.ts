import { and, eq } from "drizzle-orm";
import type { WorkerNode } from "@/lib/clouds/controls";
import type { RunningJob } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { batchJobs } from "../tables";

export function runningJobs(db: Db, deploymentId: string): Promise<RunningJob[]> {
  const { number, name, user, queue, hosts } = batchJobs;
  return db
    .select({ number, name, user, queue, hosts })
    .from(batchJobs)
    .where(and(eq(batchJobs.deploymentId, deploymentId), eq(batchJobs.state, "running")))
    .orderBy(batchJobs.submittedAt);
}

export function queueCounts(
  queue: string,
  nodes: WorkerNode[],
  jobs: RunningJob[],
): Record<"busy" | "idle" | "starting", number> {
  const working = new Set(jobs.flatMap(({ hosts }) => hosts));
  const count = (state: WorkerNode["state"], busy: boolean): number =>
    nodes.filter((node) => node.group === queue && node.state === state && working.has(node.name) === busy)
      .length;
  return { busy: count("up", true), idle: count("up", false), starting: count("starting", false) };
}
