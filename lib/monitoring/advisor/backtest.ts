import { isEqual, mergeWith } from "es-toolkit";
import type { Choice } from "@/lib/blueprints/fleet";
import type { Need } from "./advise";
import { nextMove, type Position } from "./next-move";
import { between, DECISION_HOURS, type History, noHoldings, replay, type Replay } from "./replay";

export interface Strategy {
  everyHours: number;
  choose(past: History, need: Need, position: Position): Choice | undefined;
}

export const FOLLOWING: Strategy = {
  everyHours: DECISION_HOURS,
  choose: (past, need, position) => nextMove(past, need, position)?.choice ?? position.present,
};

export interface Backtest extends Replay {
  moves: number;
}

/** Follows a strategy that decides from the past alone, from the hour `from` on. */
export function backtest(
  history: History,
  need: Need,
  { everyHours, choose }: Strategy,
  from: number,
): Backtest | undefined {
  const holdings = noHoldings();
  let total: Backtest | undefined;
  let present: Choice | undefined;
  for (let hour = from; hour < (history.edges.at(-1) ?? 0); hour += everyHours) {
    const balance = total ? total.hours * need.nodes * need.tolerance - total.missingNodeHours : 0;
    const choice = choose(between(history, -Infinity, hour), need, { balance, present });
    if (!choice) return undefined;
    const next = replay(between(history, hour, hour + everyHours), need.nodes, choice, { holdings });
    const moves = Number(present !== undefined && !isEqual(choice, present));
    total = mergeWith({ ...next, moves }, total ?? {}, (one: number, other: number, key) =>
      key === "worstLoss" ? Math.max(one, other) : one + other,
    );
    present = choice;
  }
  return total;
}
