import { Decimal } from "decimal.js";
import { sql } from "drizzle-orm";
import { compact, difference, differenceBy, groupBy, omit, partition, sortBy } from "es-toolkit";
import type * as z from "zod";
import { operation } from "@/lib/identity/core/operation";
import { type DayRange, eachDay, shiftDay } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import { total } from "@/lib/platform/money";
import { spendChoices, type SpendChoices } from "./choices";
import { collectedOnlyFrom, periodBefore, type PriceChangeRun, priceChangesIn } from "./comparison";
import type { SpendGroup } from "./dimensions";
import { Day } from "./inputs";
import { readReport } from "./reports";
import { GROUP_KEYS, SpendFilter, sumSpend } from "./spend";

const MAX_RANGE_DAYS = 366;
const CHARTED_GROUPS = 6;
const LISTED_GROUPS = 100;
const LISTED_RESOURCES = 20;
const MOVERS = 3;

export const CostsRequest = SpendFilter.extend({ from: Day, to: Day })
  .refine(({ from, to }) => from <= to, { path: ["to"], error: "rangeOrder", abort: true })
  .refine(({ from, to }) => to < shiftDay(from, MAX_RANGE_DAYS), {
    path: ["to"],
    error: "rangeLength",
    params: { limit: MAX_RANGE_DAYS },
  });

export interface Costs extends SpendChoices {
  billed: string;
  /** These are the largest groups, and always the one without a key. With `others`, they add up to the bill. */
  groups: (SpendGroup & { before: string })[];
  /** This is the period of the same length just before. Its bills before `collectedFrom` are missing. */
  before: DayRange & { billed: string; collectedFrom: string | null };
  /** These groups rose or fell most since the period before. */
  movers: (Pick<SpendGroup, "key" | "label"> & { change: string })[];
  runs: PriceChangeRun[];
  others: { count: number; billed: string };
  /** A day's `parts` are in the order of these groups, with one more entry for everything else. */
  charted: SpendGroup[];
  days: { day: string; parts: string[]; estimate: string | null }[];
  /** These are the most expensive resources that match no deployment. */
  unmatched: { resourceId: string; name: string; product: string; billed: string }[];
}

function largest<Group extends SpendGroup>(groups: Group[], count: number): Group[] {
  const [named, unnamed] = partition(groups, ({ key }) => key !== null);
  return [...named.slice(0, count), ...unnamed];
}

type Request = z.infer<typeof CostsRequest>;

export function costsReportName({ from, to, by, tag, purse, accountId, deploymentId }: Request): string {
  return JSON.stringify([
    "compared costs",
    from,
    to,
    by,
    tag,
    purse && [purse.currency, purse.sandbox, Boolean(purse.converted)],
    accountId,
    deploymentId,
  ]);
}

export const getCosts = operation({
  route: "GET /costs",
  summary: "Get daily spend",
  permission: "read",
  input: CostsRequest,
  async run({ db, actor }, request): Promise<Costs> {
    return readReport(db, actor.teamId, costsReportName(request), () => costsOf(db, actor.teamId, request));
  },
});

export async function costsOf(
  db: Db,
  teamId: string,
  request: Request,
  known?: SpendChoices,
): Promise<Costs> {
  const choices = known ?? (await spendChoices(db, teamId, request, request.purse));
  const filter = { ...request, teamId, purse: choices.purse };

  const groupsIn = (range: DayRange): Promise<SpendGroup[]> =>
    sumSpend(db, { ...filter, ...range }, GROUP_KEYS);
  const earlier = periodBefore(request);
  const before = new Map((await groupsIn(earlier)).map((group) => [group.key, group]));
  const all = (await groupsIn(request)).map((group) => ({
    ...group,
    before: before.get(group.key)?.billed ?? "0",
  }));
  const ended = differenceBy([...before.values()], all, ({ key }) => key).map((group) => ({
    ...group,
    billed: "0",
    before: group.billed,
  }));
  const movers = [...all, ...ended]
    .map(({ key, label, billed, before }) => ({
      key,
      label,
      change: new Decimal(billed).minus(before).toFixed(),
    }))
    .filter(({ change }) => change !== "0");
  const groups = largest(all, LISTED_GROUPS);
  const charted = largest(all, CHARTED_GROUPS);
  const part = sql<
    number | null
  >`array_position(array(select jsonb_array_elements_text(${JSON.stringify(charted.map(({ key }) => key))}::text::jsonb)), key)`;
  const daily = await sumSpend(db, filter, { day: sql<string>`day::text`, part });
  const resources = await sumSpend(
    db,
    filter,
    { resourceId: sql<string>`resource_id`, name: sql<string>`name`, product: sql<string>`product` },
    sql`deployment_id is null`,
  );
  const unmatched = sortBy(
    Object.values(groupBy(resources, ({ resourceId, product }) => `${resourceId} ${product}`)).map(
      (renamed) => ({
        ...omit(found(renamed[0]), ["estimate"]),
        billed: total(renamed.map(({ billed }) => billed)),
      }),
    ),
    [({ billed }) => -Number(billed)],
  ).slice(0, LISTED_RESOURCES);
  const byDay = groupBy(daily, ({ day }) => day);
  const days = eachDay(request).map((day) => {
    const own = byDay[day] ?? [];
    const estimates = compact(own.map(({ estimate }) => estimate));
    const parts = [...charted.map((_group, index) => index + 1), null].map(
      (part) => own.find((row) => row.part === part)?.billed ?? "0",
    );
    return { day, parts, estimate: estimates.length > 0 ? total(estimates) : null };
  });
  const billedFor = (some: SpendGroup[]): string => total(some.map(({ billed }) => billed));
  const others = difference(all, groups);
  return {
    ...choices,
    billed: billedFor(all),
    groups,
    before: {
      ...earlier,
      billed: billedFor([...before.values()]),
      collectedFrom: await collectedOnlyFrom(db, filter, earlier.from),
    },
    movers: sortBy(movers, [({ change }) => -Math.abs(Number(change))]).slice(0, MOVERS),
    runs: await priceChangesIn(db, { ...filter, from: earlier.from }),
    others: { count: others.length, billed: billedFor(others) },
    charted,
    days,
    unmatched,
  };
}
