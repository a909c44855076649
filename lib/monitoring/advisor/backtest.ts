import { mergeWith } from "es-toolkit";
import type { Choice } from "@/lib/blueprints/fleet";
import { HOURS_PER_WEEK, type Need, type TrackRecord } from "./advise";
import { between, type History, replay, type Replay } from "./replay";

export type Strategy = (past: History, need: Need, record?: TrackRecord) => Choice | undefined;

/** Follows a strategy that decides each week from the past alone. The time before it starts is not scored. */
export function backtest(
  history: History,
  need: Need,
  strategy: Strategy,
  startAfter = HOURS_PER_WEEK,
): Replay | undefined {
  const [start = 0] = history.edges;
  const holdings = new Map<string, number>();
  let total: Replay | undefined;
  for (let week = start + startAfter; week < (history.edges.at(-1) ?? 0); week += HOURS_PER_WEEK) {
    const choice = strategy(between(history, start, week), need, total);
    if (!choice) return undefined;
    const next = replay(between(history, week, week + HOURS_PER_WEEK), need.nodes, choice, { holdings });
    total = mergeWith(next, total ?? {}, (one: number, other: number, key) =>
      key === "worstLoss" ? Math.max(one, other) : one + other,
    );
  }
  return total;
}
