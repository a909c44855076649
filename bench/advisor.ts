import { memoize, uniq } from "es-toolkit";
import type { Choice } from "@/lib/blueprints/fleet";
import {
  advise,
  cheapestWithin,
  choicesAmong,
  HOURS_PER_WEEK,
  type Need,
  rate,
  type Rated,
  shortfallOf,
} from "@/lib/monitoring/advisor/advise";
import { backtest, FOLLOWING, type Strategy } from "@/lib/monitoring/advisor/backtest";
import { between, type History } from "@/lib/monitoring/advisor/replay";
import type { BenchOptions, Report } from "./report";
import { FLEET, readRegions } from "./traces";

const NEED: Need = { nodes: FLEET, tolerance: 0.01 };

function everywhere({ markets }: History): Choice {
  return {
    instanceTypes: uniq(markets.map(({ instanceType }) => instanceType)),
    zones: markets.map(({ zone }) => zone),
    base: 0,
  };
}

function bestFixed(history: History): Rated | undefined {
  const { instanceTypes, zones } = everywhere(history);
  return cheapestWithin(rate(history, NEED, choicesAmong(history, NEED, instanceTypes, zones)), 1);
}

const weekly = (choose: Strategy["choose"]): Strategy => ({ everyHours: HOURS_PER_WEEK, choose });

const STRATEGIES: Record<string, Strategy> = {
  advisor: FOLLOWING,
  "one advice": { everyHours: Infinity, choose: advise },
  "last week's best": weekly(
    (past) => bestFixed(between(past, (past.edges.at(-1) ?? 0) - HOURS_PER_WEEK, Infinity))?.choice,
  ),
  "even spread": weekly(everywhere),
  "on-demand": weekly((past) => ({ ...everywhere(past), base: FLEET })),
};

export function benchAdvisor({ traces, secondHalf }: BenchOptions): Report {
  const unscored = ({ edges }: History): number =>
    Math.max(HOURS_PER_WEEK, secondHalf ? (edges.at(-1) ?? 0) / 2 : 0);
  const rows = Object.entries(readRegions(traces)).flatMap(([region, history]) =>
    Object.entries(STRATEGIES).flatMap(([name, strategy]) => {
      const result = backtest(history, NEED, strategy, unscored(history));
      return result ? [{ region, strategy: name, result, history }] : [];
    }),
  );
  if (rows.length === 0) throw new Error("No trace is longer than the first week, which is not scored.");
  const hindsight = memoize(
    (history: History) => bestFixed(between(history, unscored(history), Infinity))?.cost ?? NaN,
  );
  const table = rows.map(({ region, strategy, result, history }) => ({
    region,
    strategy,
    cost: result.cost / result.hours / hindsight(history),
    shortfall: shortfallOf(result, NEED),
    moves: result.moves,
    "worst loss": result.worstLoss,
  }));
  const own = table.filter(({ strategy }) => strategy === "advisor");
  return {
    table,
    figures: {
      "advisor-cost": Math.max(...own.map(({ cost }) => cost)),
      "advisor-shortfall": Math.max(...own.map(({ shortfall }) => shortfall)),
    },
  };
}
