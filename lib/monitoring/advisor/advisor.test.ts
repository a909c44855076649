import { range } from "es-toolkit";
import fc from "fast-check";
import { expect, test } from "vitest";
import { advise, HOURS_PER_WEEK, rate } from "./advise";
import { backtest } from "./backtest";
import { nextMove } from "./next-move";
import { between, noHoldings, replay } from "./replay";

const market = (zone, capacity, price = capacity.map(() => 0.25)) => ({
  instanceType: "t",
  zone,
  onDemand: 1,
  price,
  capacity,
});
const hourly = (...markets) => ({ edges: range(markets[0].capacity.length + 1), markets });
const choice = (zones, more = {}) => ({ instanceTypes: ["t"], zones, base: 0, ...more });

test("a replay charges spot, fallback and base, and counts what is lost", () => {
  const history = hourly(market("a", [9, 0, 0, 9]), market("b", [9, 9, 0, 0]));
  // Four spot nodes: two in each zone, all in b, all on demand, and still so although a has room.
  expect(replay(history, 5, choice(["a", "b"], { base: 1 }))).toEqual({
    hours: 4,
    cost: 4 + 2 * 4 * 0.25 + 2 * 4,
    missingNodeHours: 6 / 12,
    hoursUnderCapacity: 2 / 12,
    worstLoss: 4,
  });
  expect(replay(history, 4, choice(["a"], { noFallback: true }))).toMatchObject({
    cost: 2,
    missingNodeHours: 8,
    hoursUnderCapacity: 2,
  });
});

test("a node that fell back stays on demand until a decision rolls it, which is paid for", () => {
  const history = { edges: [0, 1, 2, 10], markets: [market("a", [9, 0, 9])] };
  expect(replay(history, 1, choice(["a"])).cost).toBe(0.25 + 5 + 0.25 + 4 * 0.25);
});

test("a price above the limit takes the nodes", () => {
  const history = hourly(market("a", [9, 9], [0.25, 0.5]));
  expect(replay(history, 2, choice(["a"], { limits: { t: 0.4 } }))).toMatchObject({
    cost: 2.5,
    worstLoss: 2,
  });
  expect(replay(history, 2, choice(["a"]))).toMatchObject({ cost: 1.5, worstLoss: 0 });
});

const capacities = fc.array(fc.constantFrom(0, 3, 16, 16), { minLength: 60, maxLength: 60 });
const histories = fc
  .tuple(capacities, capacities)
  .map(([a, b]) => ({ edges: range(61).map((step) => step * 8), markets: [market("a", a), market("b", b)] }));

test("advice meets the tolerance on what it saw, and never rests on one market", () => {
  fc.assert(
    fc.property(
      histories,
      fc.integer({ min: 1, max: 40 }),
      fc.constantFrom(0.0005, 0.002, 0.01),
      (history, nodes, tolerance) => {
        const advice = advise(history, { nodes, tolerance });
        const [{ shortfall }] = rate(history, { nodes, tolerance }, [advice], HOURS_PER_WEEK);
        expect(shortfall).toBeLessThanOrEqual(1);
        expect(advice.base > 0 || advice.zones.length > 1).toBe(true);
      },
    ),
    { seed: 4, numRuns: 40 },
  );
  expect(advise(hourly(market("a", [99, 99])), { nodes: 16, tolerance: 0.01 })).toMatchObject({ base: 1 });
});

test("a new zone reaches only new nodes, and a smaller base is paid for", () => {
  const history = hourly(market("a", [9, 9, 0], [0.5, 0.5, 0.5]), market("b", [9, 9, 9]));
  const holdings = noHoldings();
  replay(between(history, 0, 1), 4, choice(["a"], { base: 2 }), { holdings });
  // Two nodes stay in a. The base goes to b, in two batches that are billed twice for 15 and 30 minutes.
  expect(replay(between(history, 1, 2), 4, choice(["b"]), { holdings }).cost).toBe(2 * 0.5 + 2 * 0.25 + 0.75);
  // A larger base is filled only by nodes that are lost.
  expect(replay(between(history, 2, 3), 4, choice(["b"], { base: 4 }), { holdings })).toMatchObject({
    cost: 2 * 0.25 + 2,
    worstLoss: 2,
  });
});

test("the balance decides between a cheap and a safe choice, and a trifle is no reason to move", () => {
  const flapping = range(48).map((hour) => (hour % 4 === 3 ? 0 : 16));
  const history = hourly(market("a", flapping), market("b", flapping));
  const need = { nodes: 16, tolerance: 0.01 };
  const [cheap, safe] = [0, 16].map((base) => choice(["a", "b"], { base }));
  expect(nextMove(history, need, { balance: 50, present: safe })).toMatchObject({
    reason: "cheaper",
    choice: cheap,
  });
  expect(nextMove(history, need, { balance: 50, present: cheap })).toBeUndefined();
  const overdrawn = { balance: -5, present: cheap };
  expect(nextMove(history, need, overdrawn)).toMatchObject({ reason: "safer", choice: { base: 16 } });
  expect(nextMove(history, { ...need, maxBase: 5 }, overdrawn).choice.base).toBe(5);
});

test("a backtest shows a strategy nothing of the time that it decides", () => {
  const [history] = fc.sample(histories, { seed: 1, numRuns: 1 });
  const seen = [];
  function choose(past, _need, { balance }) {
    seen.push([past.edges.at(-1), past.markets[0].capacity.length, balance]);
    return choice(["a"], { base: 4 });
  }
  const result = backtest(history, { nodes: 4, tolerance: 0.25 }, { everyHours: 168, choose }, 168);
  expect(seen).toEqual([
    [168, 21, 0],
    [336, 42, 168],
  ]);
  expect(result).toMatchObject({ hours: 480 - 168, cost: 4 * (480 - 168), moves: 0 });
});

test("two types in one zone are not spread enough", () => {
  const dear = market("b", [99, 99], [0.3, 0.3]);
  const history = hourly(market("a", [99, 99]), { ...market("a", [99, 99]), instanceType: "u" }, dear);
  expect(advise(history, { nodes: 16, tolerance: 0.01 })).toMatchObject({ base: 0, zones: ["a", "b"] });
});
