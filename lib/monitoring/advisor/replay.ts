import { clamp, minBy, sumBy } from "es-toolkit";
import type { Choice } from "@/lib/blueprints/fleet";

/** A fleet is a node short for this long after losing one. */
const REPLACEMENT_HOURS = 5 / 60;

/** A market is one instance type in one zone. Its lists have an entry for each step of the history. */
export interface Market {
  instanceType: string;
  zone: string;
  onDemand: number;
  price: number[];
  /** This many spot instances were available. */
  capacity: number[];
}

export interface History {
  /** The edges are in hours. Step `n` lasts from `edges[n]` to `edges[n + 1]`. */
  edges: number[];
  markets: Market[];
}

export interface Replay {
  hours: number;
  cost: number;
  missingNodeHours: number;
  hoursUnderCapacity: number;
  /** This is the largest number of nodes lost in one step. */
  worstLoss: number;
}

export function marketsOf(
  { markets }: History,
  { instanceTypes, zones }: Pick<Choice, "instanceTypes" | "zones">,
): Market[] {
  return markets.filter(
    ({ instanceType, zone }) => instanceTypes.includes(instanceType) && zones.includes(zone),
  );
}

/** Cuts a history to the part between two times. */
export function between({ edges, markets }: History, from: number, to: number): History {
  const first = Math.max(
    0,
    edges.findLastIndex((edge) => edge <= from),
  );
  const end = edges.findLastIndex((edge, step) => edge < to && step < edges.length - 1) + 1;
  return {
    edges: edges.slice(first, end + 1).map((edge) => clamp(edge, from, to)),
    markets: markets.map((market) => ({
      ...market,
      price: market.price.slice(first, end),
      capacity: market.capacity.slice(first, end),
    })),
  };
}

/**
 * Runs a fleet over a history. A spot node stays until its market takes it. Each missing one goes to the market
 * that holds fewest, or runs on demand until a market has room. With a half-life, older steps count for less.
 * `holdings` carries the spot nodes of each market from one replay to the next.
 */
export function replay(
  history: History,
  nodes: number,
  choice: Choice,
  { halfLifeHours = Infinity, holdings = new Map<string, number>() } = {},
): Replay {
  const { edges } = history;
  const end = edges.at(-1) ?? 0;
  const wanted = Math.max(0, nodes - choice.base);
  let unplaced = wanted;
  const slots = marketsOf(history, choice).map((market) => {
    const key = `${market.instanceType} ${market.zone}`;
    const held = Math.min(unplaced, holdings.get(key) ?? 0);
    unplaced -= held;
    return { market, key, held, room: 0, limit: choice.limits?.[market.instanceType] ?? market.onDemand };
  });
  const onDemand = Math.min(...slots.map(({ market }) => market.onDemand));
  const total: Replay = { hours: 0, cost: 0, missingNodeHours: 0, hoursUnderCapacity: 0, worstLoss: 0 };

  for (let step = 0; step < edges.length - 1; step++) {
    const start = edges[step] ?? 0;
    const hours = (edges[step + 1] ?? 0) - start;
    let lost = 0;
    for (const slot of slots) {
      slot.room = (slot.market.price[step] ?? Infinity) <= slot.limit ? (slot.market.capacity[step] ?? 0) : 0;
      lost += Math.max(0, slot.held - slot.room);
      slot.held = Math.min(slot.held, slot.room);
    }
    for (unplaced += lost; unplaced > 0; unplaced--) {
      const emptiest = minBy(
        slots.filter(({ held, room }) => held < room),
        ({ held }) => held,
      );
      if (!emptiest) break;
      emptiest.held++;
    }
    const short = choice.noFallback ? unplaced : 0;
    const replaced = Math.max(0, lost - short);
    const spotCost = sumBy(slots, ({ held, market }) => held && held * (market.price[step] ?? 0));
    const weight = 2 ** ((start + hours / 2 - end) / halfLifeHours);
    total.hours += weight * hours;
    total.cost += weight * hours * (spotCost + (nodes - wanted + unplaced - short) * onDemand);
    total.missingNodeHours += weight * (short * hours + replaced * REPLACEMENT_HOURS);
    total.hoursUnderCapacity += weight * (short > 0 ? hours : lost > 0 ? REPLACEMENT_HOURS : 0);
    total.worstLoss = Math.max(total.worstLoss, lost);
  }
  holdings.clear();
  for (const { key, held } of slots) holdings.set(key, held);
  return total;
}
