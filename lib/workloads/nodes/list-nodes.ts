import { and, eq, inArray } from "drizzle-orm";
import { compact, keyBy, pick } from "es-toolkit";
import { map } from "es-toolkit/compat";
import type { OpenJob } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import { nodes } from "@/lib/monitoring/tables";
import type { Db } from "@/lib/platform/db/connection";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import type { Deployment } from "@/lib/provisioning/tables";
import { runningJobs } from "../store/activity";
import { lastObservation } from "../store/open-workload";
import type { SeenNode } from "../tables";
import { nodesWithOldSpec } from "./old-spec";

export type OutdatedBy = "version" | "spec";

export interface NodeView extends SeenNode {
  /** These jobs run on the node. */
  jobs: Pick<OpenJob, "number" | "name" | "user">[];
  /** A node that started now would differ in these ways. */
  outdated: OutdatedBy[];
  /** The node costs this much while it runs, without its disks. */
  hourly: string | null;
  currency: string | null;
}

export async function nodesOf(db: Db, deployment: Deployment): Promise<NodeView[]> {
  const { id: deploymentId } = deployment;
  const { nodes: seen = [], controlPlane } = (await lastObservation(db, deploymentId))?.seen ?? {};
  const jobs = await runningJobs(db, deploymentId);

  const prices = await db
    .select()
    .from(nodes)
    .where(and(eq(nodes.deploymentId, deploymentId), inArray(nodes.id, map(seen, "id"))));
  const priced = keyBy(prices, ({ id }) => id);

  const typed = seen.map((node) => ({
    ...node,
    instanceType: node.instanceType ?? priced[node.id]?.instanceType,
  }));
  const withOldSpec = await nodesWithOldSpec(db, deployment, typed);
  return typed.map((node) => ({
    ...node,
    hourly: priced[node.id]?.hourly ?? null,
    currency: priced[node.id]?.currency ?? null,
    jobs: jobs
      .filter(({ hosts }) => hosts.includes(node.name))
      .map((job) => pick(job, ["number", "name", "user"])),
    outdated: compact<OutdatedBy | false | undefined>([
      node.kubernetes && node.kubernetes.version !== controlPlane?.version && "version",
      withOldSpec.has(node) && "spec",
    ]),
  }));
}

export const listNodes = operation({
  route: "GET /deployments/{deploymentId}/nodes",
  summary: "List a deployment's worker nodes, as last seen",
  permission: "read",
  input: Id,
  async run(ctx, id): Promise<NodeView[]> {
    return nodesOf(ctx.db, await teamDeployment(ctx, id));
  },
});
