import { minBy, range, sortBy, uniq } from "es-toolkit";
import type { Choice } from "@/lib/blueprints/fleet";
import { type History, marketsOf, replay, type Replay } from "./replay";

export const HOURS_PER_WEEK = 168;
const MAX_TYPES = 3;
const MAX_ZONES = 5;
const BASE_STEPS = 16;

export interface Tuning {
  halfLifeHours: number;
  /** The advisor aims at this share of the tolerance, because next week will differ from the past. */
  aim: number;
  /** The aim is this much lower with one week of history, half as much with two, and so on. */
  caution: number;
  /** Shortfall beyond the tolerance is made up for, and unused tolerance spent, over this long. */
  settlingHours: number;
  /** A safety margin may cost this share more than the cheapest choice that just meets the tolerance. */
  premium: number;
}

/** `bench/tune-advisor.ts` chose these values. */
const TUNING: Tuning = { halfLifeHours: 168, aim: 0.85, caution: 0.2, settlingHours: 336, premium: 0.05 };

export interface Need {
  nodes: number;
  /** This share of the node-hours may be missing. */
  tolerance: number;
  oneZone?: boolean;
  oneMarket?: boolean;
  /** The fleet uses every zone, so the advisor does not choose among them. */
  allZones?: boolean;
}

/** A track record says how many node-hours the fleet has missed so far. */
export type TrackRecord = Pick<Replay, "hours" | "missingNodeHours">;

export interface Rated {
  choice: Choice;
  cost: number;
  /** The shortfall is the missing node-hours as a multiple of the tolerance. */
  shortfall: number;
}

export function shortfallOf({ hours, missingNodeHours }: TrackRecord, { nodes, tolerance }: Need): number {
  return missingNodeHours && missingNodeHours / (hours * nodes * tolerance);
}

function subsets<T>(items: T[]): T[][] {
  return items.reduce<T[][]>((sets, item) => [...sets, [item], ...sets.map((set) => [...set, item])], []);
}

/** Lists every way to combine these types and zones with an on-demand base. */
export function choicesAmong(
  history: History,
  { nodes, oneZone, oneMarket, allZones }: Need,
  instanceTypes: string[],
  zones: string[],
): Choice[] {
  if (oneMarket)
    return marketsOf(history, { instanceTypes, zones }).flatMap(({ instanceType, zone }) =>
      [0, nodes].map((base) => ({ instanceTypes: [instanceType], zones: [zone], base, noFallback: true })),
    );
  const bases = uniq(range(BASE_STEPS + 1).map((step) => Math.ceil((nodes * step) / BASE_STEPS)));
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
    return { choice, cost: result.cost, shortfall: shortfallOf(result, need) };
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

export function choose(
  rated: Rated[],
  history: History,
  need: Need,
  record: TrackRecord | undefined,
  { aim, caution, settlingHours, premium }: Tuning,
): Choice | undefined {
  // A fleet that can be spread is never put in one market, however good its past. The extra cost counts against the premium.
  const spread = rated.filter(
    ({ choice }) => need.oneMarket || choice.base > 0 || marketsOf(history, choice).length > 1,
  );
  const ceiling = Math.max(
    (cheapestWithin(rated, 1)?.cost ?? 0) * (1 + premium),
    cheapestWithin(spread, 1)?.cost ?? 0,
  );
  const affordable = spread.filter(({ cost }) => cost <= ceiling);
  const weeks = Math.max(1, ((history.edges.at(-1) ?? 0) - (history.edges[0] ?? 0)) / HOURS_PER_WEEK);
  const debtHours = record ? (shortfallOf(record, need) - aim) * record.hours : 0;
  const best =
    cheapestWithin(affordable, aim - caution / weeks - debtHours / settlingHours) ??
    sortBy(affordable, ["shortfall", "cost"])[0];
  return best?.choice;
}

/** Says what to buy next, judged by the history alone. Gives nothing if the history has no markets. */
export function advise(history: History, need: Need, record?: TrackRecord): Choice | undefined {
  return choose(rateCandidates(history, need, TUNING.halfLifeHours), history, need, record, TUNING);
}
