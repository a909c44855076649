import { Decimal } from "decimal.js";
import { and, eq } from "drizzle-orm";
import { sumBy } from "es-toolkit";
import type { Services } from "@/lib/identity/core/context";
import { costOfNodes, type NodeCost } from "../actions/node-price";
import { lastSighting, type OpenWorkload } from "../store/open-workload";
import { batchJobs } from "../tables";

interface JobSize {
  queue: string;
  nodes: number;
  coresPerNode: number;
}

/** How many of its queue's nodes had the cores free for it when they were last seen. */
async function nodesWithRoom(
  { db }: Services,
  deploymentId: string,
  { queue, coresPerNode }: JobSize,
  cores: number,
): Promise<number> {
  const running = await db
    .select({ hosts: batchJobs.hosts, cores: batchJobs.cores })
    .from(batchJobs)
    .where(and(eq(batchJobs.deploymentId, deploymentId), eq(batchJobs.state, "running")));
  const taken = new Map<string, number>();
  for (const job of running)
    for (const host of job.hosts) taken.set(host, (taken.get(host) ?? 0) + job.cores / job.hosts.length);
  const nodes = (await lastSighting(db, deploymentId))?.seen.nodes ?? [];
  return sumBy(nodes, ({ group, state, name }) =>
    Number(
      group === queue &&
        (state === "up" || state === "starting") &&
        (taken.get(name) ?? 0) + coresPerNode <= cores,
    ),
  );
}

/** A job's share of its nodes by the hour, and the rest of those nodes that would start for it. */
export async function costOfJob(
  services: Services,
  workload: OpenWorkload,
  job: JobSize,
): Promise<NodeCost & { idleHourly: string; known: boolean }> {
  const {
    currency,
    hourly,
    known,
    cores = job.coresPerNode,
  } = await costOfNodes(services, workload, job.queue, 1);
  const share = new Decimal(hourly).times(Math.min(1, job.coresPerNode / cores));
  const starting = Math.max(
    0,
    job.nodes - (await nodesWithRoom(services, workload.deployment.id, job, cores)),
  );
  return {
    ...{ currency, known, upfront: "0" },
    hourly: share.times(job.nodes).toFixed(),
    idleHourly: new Decimal(hourly).minus(share).times(starting).toFixed(),
  };
}
