import { Decimal } from "decimal.js";
import type { PriceItem } from "@/lib/blueprints/price";
import { priceOf } from "@/lib/blueprints/quote-price";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Services } from "@/lib/identity/core/context";
import type { Outlay } from "@/lib/identity/core/spending";
import { ifRefused } from "@/lib/platform/errors";
import { runningJobs } from "../store/activity";
import { lastSeenNodes, type OpenWorkload } from "../store/open-workload";

export type NodeCost = Pick<Outlay, "currency" | "hourly" | "upfront">;

/** Prices worker nodes at the dearest type. An unknown price counts as nothing, and `known` says so. */
export async function costOfNodes(
  services: Services,
  { account, deployment, blueprint, revision: { spec } }: OpenWorkload,
  queue: string | undefined,
  count: number,
): Promise<NodeCost & { known: boolean; cores: number | undefined }> {
  const catalog = catalogFor(services, account, deployment.region);
  const item = blueprint.workerNodes(spec, queue);
  const one: PriceItem[] = item ? [{ ...item, quantity: 1, most: undefined }] : [];
  const [line] = (await priceOf({ price: () => one }, spec, catalog)).lines;
  const amounts = line?.atMost ?? line?.amounts;
  const types = amounts ? await catalog.list({ list: "allInstanceTypes" }).catch(ifRefused(() => [])) : [];
  const times = (amount = "0"): string => new Decimal(amount).times(count).toFixed();
  return {
    known: amounts !== undefined,
    cores: Number(types.find(({ value }) => value === line?.instanceType)?.facts?.cpu) || undefined,
    currency: amounts?.currency ?? CLOUD_PROFILES[account.cloud].currency(account.details),
    hourly: times(line?.term ? "0" : amounts?.hourly),
    upfront: times(amounts?.upfront),
  };
}

/** The outlay names no payer, so it follows the deployment's own split. */
export function outlayOf({ currency, hourly, upfront }: NodeCost, hours: number | null): Outlay {
  return { currency, hourly, upfront, hours, memberId: null, costCentreId: null, beyondLimits: false };
}

interface JobSize {
  queue: string;
  nodes: number;
  coresPerNode: number;
}

/** Counts the queue's nodes that had the cores free for a job when they were last seen. */
async function nodesWithRoom(
  { db }: Services,
  deploymentId: string,
  { queue, coresPerNode }: JobSize,
  cores: number,
): Promise<number> {
  const taken = new Map<string, number>();
  for (const job of await runningJobs(db, deploymentId))
    for (const host of job.hosts) taken.set(host, (taken.get(host) ?? 0) + job.cores / job.hosts.length);
  const nodes = await lastSeenNodes(db, deploymentId);
  const usable = nodes.filter(
    ({ group, state }) => group === queue && (state === "up" || state === "starting"),
  );
  return usable.filter(({ name }) => (taken.get(name) ?? 0) + coresPerNode <= cores).length;
}

/** Gives a job's hourly share of its nodes, and the idle rest of the nodes that would start for it. */
export async function costOfJob(
  services: Services,
  workload: OpenWorkload,
  job: JobSize,
): Promise<NodeCost & { idleHourly: string; known: boolean }> {
  const node = await costOfNodes(services, workload, job.queue, 1);
  const { currency, hourly, known, cores = job.coresPerNode } = node;
  const share = new Decimal(hourly).times(Math.min(1, job.coresPerNode / cores));
  const withRoom = await nodesWithRoom(services, workload.deployment.id, job, cores);
  const starting = Math.max(0, job.nodes - withRoom);
  return {
    ...{ currency, known, upfront: "0" },
    hourly: share.times(job.nodes).toFixed(),
    idleHourly: new Decimal(hourly).minus(share).times(starting).toFixed(),
  };
}
