import { clamp, minBy, range, sumBy } from "es-toolkit";
import type { Choice } from "@/lib/blueprints/fleet";

/** A fleet is a node short for this long after losing one. */
export const REPLACEMENT_HOURS = 5 / 60;
/** The advisor decides this often, and then rolls the nodes that run on demand in place of spot. */
export const DECISION_HOURS = 6;
/** A batch of a roll takes this long to start and drain, and its old and new nodes are both billed meanwhile. */
const SWAP_HOURS = 0.25;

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

/** A fleet has these nodes. */
export interface Holdings {
  /** The keys name a type and a zone. */
  spot: Map<string, number>;
  /** These nodes were started on demand to stay so. */
  base: number;
  /** These nodes run on demand because no market had room. */
  fallback: number;
}

export function noHoldings(): Holdings {
  return { spot: new Map(), base: 0, fallback: 0 };
}

/** A move replaces a quarter of a fleet at a time. */
export function swapBatchOf(nodes: number): number {
  return Math.ceil(nodes / 4);
}

/** Counts the extra node-hours that it takes to replace this many running nodes, batch after batch. */
export function swapHours(swapped: number, nodes: number): number {
  return sumBy(
    range(Math.max(0, swapped)),
    (index) => SWAP_HOURS * (1 + Math.floor(index / swapBatchOf(nodes))),
  );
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

/** Cuts a history's steps where a decision falls inside them. The first decision is at its start. */
function spansOf({ edges }: History): { step: number; start: number; hours: number; decides: boolean }[] {
  const spans = [];
  let decision = edges[0] ?? 0;
  for (const [step, end] of edges.slice(1).entries())
    for (let start = edges[step] ?? 0; start < end;) {
      const decides = start >= decision;
      if (decides) decision += DECISION_HOURS;
      const until = Math.min(end, decision);
      spans.push({ step, start, hours: until - start, decides });
      start = until;
    }
  return spans;
}

/**
 * Runs a fleet over a history. A spot node stays until its market takes it, also where the choice would no longer
 * start it. Each missing node fills the base, goes to the chosen market that holds fewest, or falls back to on-demand.
 * Alibaba Cloud does not move such a node back, so it stays until a decision finds room and pays for a roll. With a
 * half-life, older steps count for less. `holdings` carries the fleet from one replay to the next.
 */
export function replay(
  history: History,
  nodes: number,
  choice: Choice,
  { halfLifeHours = Infinity, holdings = noHoldings() } = {},
): Replay {
  const { edges } = history;
  const end = edges.at(-1) ?? 0;
  const chosen = marketsOf(history, choice);
  const slots = history.markets.flatMap((market) => {
    const key = `${market.instanceType} ${market.zone}`;
    const [held, open] = [holdings.spot.get(key) ?? 0, chosen.includes(market)];
    const limit = choice.limits?.[market.instanceType] ?? market.onDemand;
    return open || held > 0 ? [{ market, key, held, open, limit, room: 0 }] : [];
  });
  const onDemand = Math.min(...chosen.map((market) => market.onDemand));
  const wantedBase = Math.min(nodes, choice.base);
  let base = Math.min(holdings.base, wantedBase);
  let fallback = holdings.fallback + holdings.base - base;
  let short = nodes - base - fallback - sumBy(slots, ({ held }) => held);
  const total: Replay = { hours: 0, cost: 0, missingNodeHours: 0, hoursUnderCapacity: 0, worstLoss: 0 };
  const withRoom = (): typeof slots => slots.filter(({ held, room, open }) => open && held < room);

  for (const { step, start, hours, decides } of spansOf(history)) {
    let lost = 0;
    for (const slot of slots) {
      slot.room = (slot.market.price[step] ?? Infinity) <= slot.limit ? (slot.market.capacity[step] ?? 0) : 0;
      lost += Math.max(0, slot.held - slot.room);
      slot.held = Math.min(slot.held, slot.room);
    }
    const promoted = Math.min(fallback, wantedBase - base);
    const rolled = decides && withRoom().length > 0 ? fallback - promoted : 0;
    fallback -= promoted + rolled;
    const filled = Math.min(short + lost, wantedBase - base - promoted);
    base += promoted + filled;
    for (short += lost + rolled - filled; short > 0; short--) {
      const emptiest = minBy(withRoom(), ({ held }) => held);
      if (!emptiest) break;
      emptiest.held++;
    }
    if (!choice.noFallback) [fallback, short] = [fallback + short, 0];
    const replaced = Math.max(0, lost - short);
    const spotCost = sumBy(slots, ({ held, market }) => held && held * (market.price[step] ?? 0));
    const weight = 2 ** ((start + hours / 2 - end) / halfLifeHours);
    total.hours += weight * hours;
    total.cost +=
      weight * (hours * spotCost + (hours * (base + fallback) + swapHours(rolled, nodes)) * onDemand);
    total.missingNodeHours += weight * (short * hours + replaced * REPLACEMENT_HOURS);
    total.hoursUnderCapacity += weight * (short > 0 ? hours : lost > 0 ? REPLACEMENT_HOURS : 0);
    total.worstLoss = Math.max(total.worstLoss, lost);
  }
  holdings.spot = new Map(slots.map(({ key, held }) => [key, held]));
  holdings.base = base;
  holdings.fallback = fallback;
  return total;
}
