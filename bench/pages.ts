import { delay, median, range } from "es-toolkit";
import type { ReadInput } from "@/components/data/use-read";
import type { ReadName } from "@/lib/entry/api/calls";
import { usualRange } from "@/lib/monitoring/costs/dimensions";
import { dayOf } from "@/lib/platform/calendar";
import { found } from "@/lib/platform/errors";
import { multiply } from "./fleet";
import { type Installation, withInstallation } from "./installation";
import { type BenchOptions, interleaved, p95, type Report, timed } from "./report";

const ROUNDS = 100;
const BUSY_ROUNDS = 4;
const RUN_SLOTS = 4;

const today = dayOf(new Date());

type QueryInputs = { [Name in ReadName]?: ReadInput<Name> };

/** Each page, and the queries that it makes when it opens. */
const VISITED: Record<string, QueryInputs> = {
  "/overview": {
    getOverview: null,
    listFreshness: null,
    listAlerts: { limit: 5 },
    listSavings: {},
    getCosts: { ...usualRange(today), purse: { currency: "CNY", sandbox: true } },
  },
  "/deployments": { listDeployments: { limit: 25 } },
  "/costs": { getCosts: usualRange(today), listAccounts: null, listFreshness: null },
  "/spot": { getMarket: {}, listFreshness: null },
};

type Visit = Record<string, number>;

async function open(slipway: Installation, path: string, queries: QueryInputs): Promise<void> {
  await (await slipway.fetch(path)).arrayBuffer();
  for (const [name, input] of Object.entries({ ...queries, countUnread: null }))
    await (await slipway.fetch(`/api/operations/${name}`, "POST", input)).arrayBuffer();
}

async function visit(slipway: Installation): Promise<Visit> {
  const times: Visit = {};
  for (const [path, queries] of Object.entries(VISITED))
    times[path] = await timed(() => open(slipway, path, queries));
  return times;
}

async function visits(slipway: Installation): Promise<Visit[]> {
  const all = [];
  while (all.length < ROUNDS / BUSY_ROUNDS) all.push(await visit(slipway));
  return all;
}

/** One more run than there are slots is always under way, so that no slot is ever free. */
async function whileBusy<T>(slipway: Installation, work: () => Promise<T>): Promise<T> {
  let busy = true;
  const load = Promise.all(
    range(RUN_SLOTS + 1).map(async () => {
      while (busy) await slipway.apply(await slipway.planCluster());
    }),
  );
  await delay(2000);
  const [result] = await Promise.all([work().finally(() => (busy = false)), load]);
  await delay(2000);
  return result;
}

/** The worst page's ratio of p95. */
function compare(name: string, measured: Visit[], against: Visit[]): Report {
  const table = Object.keys(VISITED).map((page) => {
    const [ms = NaN, base = NaN] = [measured, against].map((side) =>
      p95(side.map((times) => found(times[page]))),
    );
    return { figure: name, page, "p95 ms": ms, "against ms": base, ratio: ms / base };
  });
  return { table, figures: { [name]: Math.max(...table.map(({ ratio }) => ratio)) } };
}

async function fleetOf(slipway: Installation, count: number): Promise<void> {
  await slipway.apply(await slipway.planCluster());
  await slipway.seed((db) => multiply(db, count));
  await visits(slipway);
}

async function benchScale(large: Installation): Promise<Report[]> {
  return withInstallation(async (small) => {
    await fleetOf(small, 500);
    const samplesOf = await interleaved(ROUNDS, { small: () => visit(small), large: () => visit(large) });
    const byOwner = (slipway: Installation) => (): Promise<number> =>
      timed(() => open(slipway, "/costs", { getCosts: { ...usualRange(today), by: "owner" } }));
    const regrouped = await interleaved(3, { small: byOwner(small), large: byOwner(large) });
    const [ms, base] = [median(regrouped("large")), median(regrouped("small"))];
    return [
      compare("pages", samplesOf("large"), samplesOf("small")),
      {
        figures: { "pages-regrouped": ms / base },
        table: [
          {
            figure: "pages-regrouped",
            page: "/costs?by=owner",
            "median ms": ms,
            "against ms": base,
            ratio: ms / base,
          },
        ],
      },
    ];
  });
}

export function benchPages({ names }: BenchOptions): Promise<Report> {
  return withInstallation(async (large) => {
    await fleetOf(large, 5000);
    const reports = names.some((name) => name.startsWith("pages")) ? await benchScale(large) : [];
    if (names.includes("busy")) {
      const samplesOf = await interleaved(BUSY_ROUNDS, {
        idle: () => visits(large),
        busy: () => whileBusy(large, () => visits(large)),
      });
      reports.push(compare("busy", samplesOf("busy").flat(), samplesOf("idle").flat()));
    }
    return {
      figures: Object.assign({}, ...reports.map(({ figures }) => figures)),
      table: reports.flatMap(({ table }) => table),
    };
  });
}
