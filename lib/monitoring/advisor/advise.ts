import { minBy, range, sortBy, uniq } from "es-toolkit";
import type { Choice } from "@/lib/blueprints/fleet";
import { type History, type Market, marketsOf, replay, type Replay } from "./replay";

export const HOURS_PER_WEEK = 168;
const MAX_TYPES = 3;
const MAX_ZONES = 5;
const BASE_STEPS = 16;

export interface Need {
  nodes: number;
  /** This share of the node-hours may be missing. */
  tolerance: number;
  oneZone?: boolean;
  oneMarket?: boolean;
  /** The fleet uses every zone, so the advisor does not choose among them. */
  allZones?: boolean;
  /** A larger on-demand base would cost too much. */
  maxBase?: number;
}

export interface Rated {
  choice: Choice;
  /** This is the cost of an hour. */
  cost: number;
  /** The shortfall is the missing node-hours as a multiple of the tolerance. */
  shortfall: number;
}

export function shortfallOf({ hours, missingNodeHours }: Replay, { nodes, tolerance }: Need): number {
  return missingNodeHours && missingNodeHours / (hours * nodes * tolerance);
}

function subsets<T>(items: T[]): T[][] {
  return items.reduce<T[][]>((sets, item) => [...sets, [item], ...sets.map((set) => [...set, item])], []);
}

/** Lists the on-demand bases that are tried, from none to all. */
export function basesFor(nodes: number): number[] {
  return uniq(range(BASE_STEPS + 1).map((step) => Math.ceil((nodes * step) / BASE_STEPS)));
}

/** Lists every way to combine these types and zones with an on-demand base. */
export function choicesAmong(
  history: History,
  { nodes, oneZone, oneMarket, allZones, maxBase = nodes }: Need,
  instanceTypes: string[],
  zones: string[],
): Choice[] {
  if (oneMarket)
    return marketsOf(history, { instanceTypes, zones }).flatMap(({ instanceType, zone }) =>
      [0, nodes].map((base) => ({ instanceTypes: [instanceType], zones: [zone], base, noFallback: true })),
    );
  const bases = basesFor(nodes).filter((base) => base <= maxBase);
  return subsets(instanceTypes)
    .flatMap((instanceTypes) =>
      (allZones ? [zones] : oneZone ? zones.map((zone) => [zone]) : subsets(zones)).map((zones) => ({
        instanceTypes,
        zones,
      })),
    )
    .filter((where) => marketsOf(history, where).length > 0)
    .flatMap((where) => bases.map((base) => ({ ...where, base })));
}

export function rate(history: History, need: Need, choices: Choice[], halfLifeHours?: number): Rated[] {
  return choices.map((choice) => {
    const result = replay(history, need.nodes, choice, { halfLifeHours });
    return { choice, cost: result.cost / result.hours, shortfall: shortfallOf(result, need) };
  });
}

export function cheapestWithin(rated: Rated[], shortfall: number): Rated | undefined {
  return minBy(
    rated.filter((one) => one.shortfall <= shortfall),
    ({ cost }) => cost,
  );
}

/** Picks the types or zones whose best market would have been cheapest by itself. */
function shortlist(history: History, need: Need, key: "instanceType" | "zone", max: number): string[] {
  const costs = history.markets.map((market) => ({
    name: market[key],
    cost: replay(history, need.nodes, { instanceTypes: [market.instanceType], zones: [market.zone], base: 0 })
      .cost,
  }));
  return uniq(sortBy(costs, ["cost"]).map(({ name }) => name)).slice(0, max);
}

export function rateCandidates(history: History, need: Need, halfLifeHours: number): Rated[] {
  const types = shortlist(history, need, "instanceType", MAX_TYPES);
  const zones = shortlist(history, need, "zone", need.allZones ? Infinity : MAX_ZONES);
  return rate(history, need, choicesAmong(history, need, types, zones), halfLifeHours);
}

/** A fleet that can be spread is never put on spot in one market or one zone, however good its past. */
export function spreadAmong(rated: Rated[], history: History, { oneMarket, oneZone }: Need): Rated[] {
  const zonesOf = (markets: Market[]): number => uniq(markets.map(({ zone }) => zone)).length;
  const minZones = oneZone ? 1 : Math.min(2, zonesOf(history.markets));
  return rated.filter(({ choice }) => {
    const markets = marketsOf(history, choice);
    return oneMarket || choice.base > 0 || (markets.length > 1 && zonesOf(markets) >= minZones);
  });
}

/** Says what to buy and then leave alone: the cheapest choice that would have met the tolerance. Gives nothing if the history has no markets. */
export function advise(history: History, need: Need): Choice | undefined {
  return cheapestWithin(spreadAmong(rateCandidates(history, need, HOURS_PER_WEEK), history, need), 1)?.choice;
}
