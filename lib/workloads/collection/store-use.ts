import { max, subDays } from "date-fns";
import { and, desc, eq, sql } from "drizzle-orm";
import { isEqual, pick, sumBy } from "es-toolkit";
import { map } from "es-toolkit/compat";
import { withoutStopped } from "@/lib/blueprints/partial-price";
import type { WorkerNode } from "@/lib/clouds/controls";
import { hoursByDay } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { fromNewRow, inBatches } from "@/lib/platform/db/rows";
import { claimResources } from "@/lib/provisioning/store/claims";
import { type Deployment, deployments } from "@/lib/provisioning/tables";
import { queueCounts, runningJobs } from "../store/activity";
import { hosts, nodeUse, type Observation, queueSamples, type SeenNode } from "../tables";
import { BILLED_DAYS } from "./charge-jobs";

export async function storeHosts(tx: Db, deploymentId: string, nodes: WorkerNode[]): Promise<void> {
  const rows = nodes.map(({ id, name, cores, startedAt }) => ({
    deploymentId,
    id,
    name,
    cores,
    startedAt: new Date(startedAt),
  }));
  await inBatches(rows, (batch) =>
    tx
      .insert(hosts)
      .values(batch)
      .onConflictDoUpdate({ target: [hosts.deploymentId, hosts.id], set: fromNewRow("name", "cores") }),
  );
  await claimResources(tx, deploymentId, map(nodes, "id"));
}

export async function sampleQueues(
  tx: Db,
  deploymentId: string,
  { queues = [], nodes }: Observation,
  at: Date,
): Promise<void> {
  const jobs = await runningJobs(tx, deploymentId);
  for (const { name: queue, most = null } of queues) {
    const counts = { ...queueCounts(queue, nodes, jobs), most };
    const [last] = await tx
      .select()
      .from(queueSamples)
      .where(and(eq(queueSamples.deploymentId, deploymentId), eq(queueSamples.queue, queue)))
      .orderBy(desc(queueSamples.at))
      .limit(1);
    if (last && isEqual(pick(last, ["busy", "idle", "starting", "most"]), counts)) continue;
    await tx
      .insert(queueSamples)
      .values({ deploymentId, queue, at, ...counts })
      .onConflictDoNothing();
  }
}

/** Kubernetes keeps no history, so what a node holds now is taken to have been there since it was last seen. */
export async function accrueNamespaces(
  tx: Db,
  deploymentId: string,
  nodes: SeenNode[],
  since: Date | null | undefined,
  at: Date,
): Promise<void> {
  const rows = nodes.flatMap(({ id: nodeId, startedAt, kubernetes }) => {
    const shares = Object.entries(since && kubernetes ? kubernetes.shares : { "": 1 });
    const whole = Math.max(
      1,
      sumBy(shares, ([, share]) => share),
    );
    return hoursByDay(max([startedAt, since ?? subDays(at, BILLED_DAYS)]), at).flatMap(([day, hours]) =>
      shares.map(([consumer, share]) => ({
        deploymentId,
        consumer,
        nodeId,
        day,
        hours: (hours * share) / whole,
      })),
    );
  });
  await inBatches(rows, (batch) =>
    tx
      .insert(nodeUse)
      .values(batch)
      .onConflictDoUpdate({
        target: [nodeUse.deploymentId, nodeUse.consumer, nodeUse.nodeId, nodeUse.day],
        set: { hours: sql`node_use.hours + excluded.hours` },
      }),
  );
}

export async function priceStoppedMachines(
  db: Db,
  deployment: Deployment,
  nodes: WorkerNode[],
): Promise<void> {
  const { id, price, priceWhileStopped, resources } = deployment;
  const unbilled = nodes.filter(
    ({ state, keepsCharging, prepaid }) => state === "stopped" && !keepsCharging && !prepaid,
  );
  const names = resources
    .filter((resource) => unbilled.some((node) => node.id === resource.id))
    .map(({ name }) => name);
  if (!price || (names.length === 0 && !priceWhileStopped)) return;
  await db
    .update(deployments)
    .set({ priceWhileStopped: names.length > 0 ? withoutStopped(price, names) : null })
    // A run may have given the deployment another price meanwhile.
    .where(and(eq(deployments.id, id), eq(deployments.price, price)));
}
