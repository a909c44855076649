import { sortBy } from "es-toolkit";
import type { Choice } from "@/lib/blueprints/fleet";
import { type Need, rate, rateCandidates, type Rated, spreadAmong } from "./advise";
import { between, type History, marketsOf, REPLACEMENT_HOURS, swapHours } from "./replay";

// The advisor follows the market for a fleet by deciding again and again. It keeps a balance of the node-hours that the
// tolerance has allowed, less those that were missed, so that a bad day is made up for by careful ones.

export const WINDOW_HOURS = 48;
const HALF_LIFE_HOURS = 12;
/** A choice must not overdraw the balance within this time, and a move must pay for itself in it. */
const HORIZON_HOURS = 24;
/** The balance keeps enough back to lose every node this many times. */
const RESERVE_LOSSES = 2;

/** A smaller gain is not worth a run. */
const MIN_GAIN = 0.01;

export interface Position {
  /** The fleet may still miss this many node-hours. It is negative once it has missed too many. */
  balance: number;
  present: Choice | undefined;
}

export interface Move {
  choice: Choice;
  /** A `wider` choice has more markets to turn to, and costs no more. */
  reason: "safer" | "cheaper" | "wider";
  /** The choice would have missed this share of the node-hours of late. */
  missing: number;
}

/** Finds the cheapest choice that would not overdraw the balance, or else the safest. Gives nothing if the present one should stay. */
export function nextMove(history: History, need: Need, { balance, present }: Position): Move | undefined {
  const { nodes, tolerance } = need;
  const recent = between(history, (history.edges.at(-1) ?? 0) - WINDOW_HOURS, Infinity);
  const spare = balance - RESERVE_LOSSES * nodes * REPLACEMENT_HOURS;
  const allowed = Math.max(0, 1 + spare / (HORIZON_HOURS * nodes * tolerance));
  const onDemand = Math.min(...recent.markets.map((market) => market.onDemand));
  const overdraft = ({ shortfall }: Rated): number => Math.max(0, shortfall - allowed);
  const breadth = ({ choice }: Rated): number => marketsOf(recent, choice).length;
  const costWithMove = ({ choice, cost }: Rated): number =>
    cost * HORIZON_HOURS + swapHours((present?.base ?? 0) - choice.base, nodes) * onDemand;

  const rated = spreadAmong(rateCandidates(recent, need, HALF_LIFE_HOURS), recent, need);
  const [best] = sortBy(rated, [overdraft, costWithMove, (one) => -breadth(one)]);
  if (!best) return undefined;
  const move = (reason: Move["reason"]): Move => ({
    choice: best.choice,
    reason,
    missing: best.shortfall * tolerance,
  });
  const [own] =
    present && marketsOf(recent, present).length > 0 ? rate(recent, need, [present], HALF_LIFE_HOURS) : [];
  if (!own || overdraft(best) < overdraft(own)) return move("safer");
  if (overdraft(best) > overdraft(own)) return undefined;
  if (costWithMove(best) <= costWithMove(own) * (1 - MIN_GAIN)) return move("cheaper");
  return costWithMove(best) <= costWithMove(own) && breadth(best) > breadth(own) ? move("wider") : undefined;
}
