import { minBy, range, sortBy, uniq } from "es-toolkit";
import type { Choice } from "@/lib/blueprints/fleet";
import { type History, marketsOf, replay, type Replay } from "./replay";

export const HOURS_PER_WEEK = 168;
const MOST_TYPES = 3;
const MOST_ZONES = 5;
const BASE_STEPS = 16;

// docs/advisor.md says where these four come from.
const HALF_LIFE_HOURS = 2 * HOURS_PER_WEEK;
/** The share of the tolerance that is aimed at, because next week is never quite the past. */
const AIM = 0.9;
/** Shortfall beyond the tolerance is made up for, and unused tolerance spent, over this long. */
const SETTLING_HOURS = 2 * HOURS_PER_WEEK;
/** The most that is paid for margin, over the cheapest choice that just meets the tolerance. */
const PREMIUM = 0.1;

export interface Need {
  nodes: number;
  /** The share of node-hours that may be missing. */
  tolerance: number;
  oneZone?: boolean;
}

/** How the fleet has fared so far. */
export type TrackRecord = Pick<Replay, "hours" | "missingNodeHours">;

export interface Rated {
  choice: Choice;
  cost: number;
  /** Missing node-hours as a multiple of the tolerance. */
  shortfall: number;
}

export function shortfallOf({ hours, missingNodeHours }: TrackRecord, { nodes, tolerance }: Need): number {
  return missingNodeHours && missingNodeHours / (hours * nodes * tolerance);
}

function subsets<T>(items: T[]): T[][] {
  return items.reduce<T[][]>((sets, item) => [...sets, [item], ...sets.map((set) => [...set, item])], []);
}

/** Every way to combine these types and zones with an on-demand base. */
export function choicesAmong(
  history: History,
  { nodes, oneZone }: Need,
  instanceTypes: string[],
  zones: string[],
): Choice[] {
  const bases = uniq(range(BASE_STEPS + 1).map((step) => Math.ceil((nodes * step) / BASE_STEPS)));
  return subsets(instanceTypes)
    .flatMap((instanceTypes) =>
      (oneZone ? zones.map((zone) => [zone]) : subsets(zones)).map((zones) => ({ instanceTypes, zones })),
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

/** The types or zones whose best market would have been cheapest by itself. */
function shortlist(history: History, need: Need, key: "instanceType" | "zone", most: number): string[] {
  const costs = history.markets.map((market) => ({
    name: market[key],
    cost: replay(history, need.nodes, { instanceTypes: [market.instanceType], zones: [market.zone], base: 0 })
      .cost,
  }));
  return uniq(sortBy(costs, ["cost"]).map(({ name }) => name)).slice(0, most);
}

/** What to buy next, judged by the history alone. Nothing if that has no markets. */
export function advise(history: History, need: Need, record?: TrackRecord): Choice | undefined {
  const types = shortlist(history, need, "instanceType", MOST_TYPES);
  const zones = shortlist(history, need, "zone", MOST_ZONES);
  const rated = rate(history, need, choicesAmong(history, need, types, zones), HALF_LIFE_HOURS);
  // However clean its past, no single market is given the whole fleet. That is paid out of the premium.
  const spread = rated.filter(({ choice }) => choice.base > 0 || marketsOf(history, choice).length > 1);
  const ceiling = Math.max(
    (cheapestWithin(rated, 1)?.cost ?? 0) * (1 + PREMIUM),
    cheapestWithin(spread, 1)?.cost ?? 0,
  );
  const affordable = spread.filter(({ cost }) => cost <= ceiling);
  const debtHours = record ? (shortfallOf(record, need) - 1) * record.hours : 0;
  const best =
    cheapestWithin(affordable, AIM - debtHours / SETTLING_HOURS) ??
    sortBy(affordable, ["shortfall", "cost"])[0];
  return best?.choice;
}
