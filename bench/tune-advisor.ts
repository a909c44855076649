import { meanBy, range, sortBy, without } from "es-toolkit";
import {
  choose,
  HOURS_PER_WEEK,
  rateCandidates,
  type Rated,
  shortfallOf,
  type Tuning,
} from "@/lib/monitoring/advisor/advise";
import { backtest } from "@/lib/monitoring/advisor/backtest";
import { between, type History } from "@/lib/monitoring/advisor/replay";
import { found } from "@/lib/platform/errors";
import { bestFixed, NEED } from "./advisor";
import { readRegions } from "./traces";
// Searches the advisor's constants on the first half of each trace: `npx tsx bench/tune-advisor.ts FOLDER…`

const SHIFT_HOURS = 36;

/** A first half is short, so it is also entered at later times, and with one zone left out. */
function episodesOf(history: History): History[] {
  const end = (history.edges.at(-1) ?? 0) / 2;
  const fewer =
    history.markets.length > 2 ? history.markets.map((market) => without(history.markets, market)) : [];
  return [history.markets, ...fewer].flatMap((markets) =>
    range(0, end - HOURS_PER_WEEK - 24, SHIFT_HOURS).map((start) =>
      between({ ...history, markets }, start, end),
    ),
  );
}

const episodes = process.argv
  .slice(2)
  .flatMap((folder) => Object.values(readRegions(folder)))
  .flatMap(episodesOf)
  .map((history) => ({
    history,
    hindsight: bestFixed(between(history, (history.edges[0] ?? 0) + HOURS_PER_WEEK, Infinity))?.cost ?? NaN,
    rated: new Map<string, Rated[]>(),
  }));

const tunings = [168, 336, 1000].flatMap((halfLifeHours) =>
  [0.85, 0.9, 0.95, 1].flatMap((aim) =>
    [0, 0.1, 0.2, 0.35].flatMap((caution) =>
      [168, 336].flatMap((settlingHours) =>
        [0.05, 0.1, 0.2, 0.4].map((premium): Tuning => ({
          halfLifeHours,
          aim,
          caution,
          settlingHours,
          premium,
        })),
      ),
    ),
  ),
);

const results = tunings.map((tuning) => {
  const scores = episodes.map(({ history, hindsight, rated }) => {
    const result = found(
      backtest(history, NEED, (past, need, record) => {
        const key = `${past.edges.at(-1)} ${tuning.halfLifeHours}`;
        if (!rated.has(key)) rated.set(key, rateCandidates(past, need, tuning.halfLifeHours));
        return choose(found(rated.get(key)), past, need, record, tuning);
      }),
    );
    return { cost: result.cost / hindsight, shortfall: shortfallOf(result, NEED) };
  });
  return {
    ...tuning,
    miss: meanBy(scores, ({ cost, shortfall }) => Math.max(0, cost - 1.05) + Math.max(0, shortfall - 1)),
    metBoth: scores.filter(({ cost, shortfall }) => cost <= 1.05 && shortfall <= 1).length,
  };
});
console.log(
  `${episodes.length} episodes, ${tunings.length} settings. The best, by mean distance from the two targets:`,
);
console.table(sortBy(results, ["miss"]).slice(0, 5));
