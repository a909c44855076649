import { addMonths, max, min, subDays } from "date-fns";
import { millisecondsInDay } from "date-fns/constants";
import { difference, minBy, range, sortBy } from "es-toolkit";
import { dayOf } from "@/lib/platform/calendar";
import { isObject, objectsIn } from "@/lib/platform/json";
import { matches } from "../action";
import type { Machine, Pool } from "../machine";
import { idFrom, noise } from "../noise";
import { refuseIf } from "../refusal";
import { Place, type Resource, type Tenant } from "../tenant";
import { hasSpotStock, spotPrice, priceChangeTimes } from "./spot-market";

const MAX_POOL_SIZE = 500;
const HISTORY_DAYS = 70;
const EVENT_DAYS = 7;

function nameOf({ id, properties }: Resource): string {
  const { name, nodePoolName, clusterName, instanceName, queueName, volumeName, description } = properties;
  return String(
    name ?? nodePoolName ?? clusterName ?? instanceName ?? queueName ?? volumeName ?? description ?? id,
  );
}

/** E-HPC does not pass a cluster's tags on to its nodes. */
function tagsOf({ type, properties: { tags } }: Resource): Record<string, string> {
  const pairs = isObject(tags) ? Object.entries(tags) : objectsIn(tags).map(({ key, value }) => [key, value]);
  return type.includes(":ehpc/") ? {} : Object.fromEntries(pairs.filter(([key]) => key));
}

/** With simulated activity, an autoscaled pool follows the working day. */
function sizeOf(tenant: Tenant, { size, maxSize = size }: Pool, at: Date): number {
  const demand = tenant.simulatesActivity
    ? Math.max(0, Math.sin((2 * Math.PI * +at) / millisecondsInDay)) * noise("demand", dayOf(at))
    : 0;
  return Math.min(MAX_POOL_SIZE, size + Math.round((maxSize - size) * demand));
}

/** Ends and launches machines as the pool's cloud would at that time. Returns the launched ones. */
function reconcilePool(tenant: Tenant, resource: Resource, pool: Pool, own: Machine[], at: Date): Machine[] {
  const isOpen = ({ type, zone }: Pick<Machine, "type" | "zone">): boolean =>
    hasSpotStock(tenant, type.id, zone, at) &&
    spotPrice(tenant, type, zone, at) <= (pool.limits?.[type.id] ?? Infinity);
  const markets = pool.types.flatMap((type) => pool.zones.map((zone) => ({ type, zone })));
  const open = pool.billing === "spot" ? markets.filter(isOpen) : [];
  const size = sizeOf(tenant, pool, at);
  const nonSpotTarget = pool.billing === "spot" ? (pool.onDemand?.(size) ?? 0) : size;

  const running: Machine[] = [];
  const nonSpotCount = (): number => running.filter(({ billing }) => billing !== "spot").length;
  const present = own.filter(({ endedAt }) => !endedAt);
  for (const [index, machine] of present.entries()) {
    const surplus = running.length + present.length - index > size;
    if (machine.id === resource.id) machine.type = pool.types[0] ?? machine.type;
    const reclaimed = machine.billing === "spot" && !isOpen(machine);
    const wrongBilling =
      (!pool.keepsMix || surplus || machine.fallback) &&
      (machine.ordered ?? pool.billing) === pool.billing &&
      (machine.billing === "spot"
        ? running.length - nonSpotCount() >= size - nonSpotTarget
        : nonSpotCount() >= nonSpotTarget && open.length > 0);
    if (reclaimed || wrongBilling || running.length >= size)
      Object.assign(machine, { endedAt: +at, reclaimed });
    else running.push(machine);
  }

  const usedIds = own.map(({ id }) => id);
  const ids = pool.ids
    ? difference(pool.ids, usedIds)
    : range(size - running.length).map((index) =>
        idFrom("i-", resource.id, pool.name, at.toISOString(), String(own.length + index)),
      );
  const launched: Machine[] = [];
  for (const id of ids) {
    const spot = nonSpotCount() >= nonSpotTarget && open.length > 0;
    if (!spot && nonSpotCount() >= nonSpotTarget && !pool.fallback) break;
    const market = minBy(
      spot ? open : markets,
      ({ type, zone }) => running.filter((one) => one.type.id === type.id && one.zone === zone).length,
    );
    if (!market) break;
    const machine: Machine = {
      ...market,
      id,
      name:
        id === resource.id
          ? nameOf(resource)
          : `${nameOf(resource)}-${pool.hostName?.(id) ?? `${pool.name.toLowerCase()}-${id.slice(-4)}`}`,
      owner: resource.id,
      pool: pool.name,
      region: resource.region,
      billing: pool.billing === "spot" && !spot ? "onDemand" : pool.billing,
      ordered: pool.billing,
      fallback: (!spot && nonSpotCount() >= nonSpotTarget) || undefined,
      paidUntil: pool.termMonths && +addMonths(at, pool.termMonths),
      product: pool.product,
      software: pool.software,
      tags: tagsOf(resource),
      startedAt: +at,
    };
    running.push(machine);
    launched.push(machine);
  }
  return launched;
}

/** Lists the account's recent machines. It first catches up with the clock, so the Sandbox needs no timer. */
export function machinesOf(tenant: Tenant): Machine[] {
  const { now, resources } = tenant;
  const historyStart = subDays(now, HISTORY_DAYS);
  const creationTimes = resources.map(({ createdAt }) => new Date(createdAt));
  const since = max([tenant.settledAt ?? min([now, ...creationTimes]), historyStart]);
  const times = sortBy(
    [...priceChangeTimes(tenant, since, now), ...creationTimes].filter((time) => time >= since && time < now),
    [Number],
  );
  const machines = tenant.machines.filter(({ endedAt = Infinity }) => endedAt > +historyStart);

  for (const resource of resources.filter(({ failed }) => !failed)) {
    for (const pool of tenant.pools[resource.type]?.(resource, new Place(tenant, resource.region)) ?? []) {
      const own = machines.filter((machine) => machine.owner === resource.id && machine.pool === pool.name);
      for (const at of [...times.filter((time) => time >= new Date(resource.createdAt)), now]) {
        const launched = reconcilePool(tenant, resource, pool, own, at);
        own.push(...launched);
        machines.push(...launched);
      }
    }
  }
  // An instance that is a resource of its own is gone once it is reclaimed.
  for (const { id } of resources)
    if (machines.some((machine) => machine.id === id && machine.reclaimed)) tenant.remove(id);
  for (const machine of machines)
    if (!resources.some(({ id }) => id === machine.owner) && (machine.paidUntil ?? 0) <= +now)
      machine.endedAt ??= +now;
  tenant.settle(machines, now);
  return machines;
}

/** The region's running instances, or only those that the resource `owner` launched. */
export function runningIn({ tenant, region }: Place, owner?: string): Machine[] {
  return machinesOf(tenant).filter(
    (machine) =>
      machine.region === region && !machine.endedAt && !machine.product && matches(owner, machine.owner),
  );
}

/** Ends machines. Their pool starts others, unless the caller has lowered its size. */
export function release({ tenant }: Place, machines: Machine[]): void {
  for (const machine of machines) machine.endedAt = +tenant.now;
  machinesOf(tenant);
}

export function reclaimedIn({ tenant, region }: Place, from: number, to: number): Machine[] {
  refuseIf(
    from < +subDays(tenant.now, EVENT_DAYS),
    "InvalidParameter",
    `Events reach back ${EVENT_DAYS} days.`,
  );
  return machinesOf(tenant).filter(
    ({ reclaimed, endedAt = 0, ...machine }) =>
      machine.region === region && reclaimed && endedAt >= from && endedAt <= to,
  );
}

/** Gives CPU use in percent. The nodes of anything named `idle-…` do nothing. */
export function cpuUseOf({ id, name }: Machine): number {
  return name.startsWith("idle-") ? 0.8 : Math.round(55 + 40 * noise("cpu", id));
}
