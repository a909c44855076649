import { Decimal } from "decimal.js";
import { and, between, eq, inArray, not, sql } from "drizzle-orm";
import { uniqBy } from "es-toolkit";
import type { Billing } from "@/lib/clouds/billing";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import type { UnitPrice } from "@/lib/clouds/types";
import { type Account, unitPrices } from "@/lib/identity/tables";
import { dayOf, type DayRange, shiftDay } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { upsert } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import type { Deployment } from "@/lib/provisioning/tables";
import { lastSettledDay } from "../costs/spent";
import { billLines } from "../tables";
const LEARNT_DAYS = 14;
/** With this many billed days, the most expensive one is a whole day. */
const MIN_BILLED_DAYS = 3;

/**
 * Divides each day's bill of a node or group by the hours that its nodes ran. A group's bill also says what those
 * hours would have cost on demand, which separates its spot and on-demand rates. Types that ran together get their
 * mean.
 */
function machinePrices(db: Db, accountId: string, { from, to }: DayRange): Promise<UnitPrice[]> {
  const hours = sql`extract(epoch from least(coalesce(n.gone_at, now()), (b.day + 1)::timestamp at time zone 'Asia/Shanghai') - greatest(n.started_at, b.day::timestamp at time zone 'Asia/Shanghai')) / 3600`;
  return db
    .select({
      item: sql<string>`item`,
      region: sql<string>`region`,
      billing: sql<Billing>`billing`,
      currency: sql<string>`currency`,
      amount: sql<string>`round(sum(hours * rate) / sum(hours), 4)::text`,
    })
    .from(
      sql`(select *, case when saved is null then amount / all_hours when billing = 'onDemand' then (amount + saved) / all_hours
          else (amount + saved) / all_hours - saved / spot_hours end as rate
        from (select lower(n.instance_type) as item, d.region, n.billing, b.currency, b.amount, b.saved, ${hours} as hours,
            sum(${hours}) over line as all_hours, sum(${hours}) filter (where n.billing = 'spot') over line as spot_hours
          from bill_lines b
          join deployments d on d.id = b.deployment_id
          join nodes n on n.deployment_id = d.id and (n.id = b.resource_id or b.saved is not null)
          where b.account_id = ${accountId} and b.day between ${from} and ${to} and not b.one_off and b.amount > 0 and n.billing <> 'subscription' and ${hours} > 0
            and (select sum(hours) from daily_usage watched where (watched.deployment_id, watched.day) = (d.id, b.day)) > 23.9
          window line as (partition by b.day, b.resource_id, b.product)) ran) rated`,
    )
    .groupBy(sql`1, 2, 3, 4`);
}

/** Learns the prices of volumes and control planes, whose resources are named by the lines of a deployment's price. */
async function otherPrices(
  db: Db,
  accountId: string,
  running: Deployment[],
  { from, to }: DayRange,
): Promise<UnitPrice[]> {
  const items = running.flatMap(({ price, resources, region }) =>
    (price?.lines ?? []).flatMap(({ kind, instanceType, quantity, resources: names = [] }) => {
      // A system volume's line names its instance, whose bill is mostly the machine's.
      const isShared = price?.lines.some((line) => !line.kind && line.resources?.includes(names[0] ?? ""));
      const id = isShared ? undefined : resources.find(({ name }) => name === names[0])?.id;
      return kind && instanceType && quantity && id
        ? [{ id, region, item: instanceType.toLowerCase(), units: quantity / names.length }]
        : [];
    }),
  );
  if (items.length === 0) return [];
  const ids = items.map(({ id }) => id);
  const billed = await db
    .select({
      id: billLines.resourceId,
      currency: billLines.currency,
      day: sql<string>`max(${billLines.amount})::text`,
    })
    .from(billLines)
    .where(
      and(
        eq(billLines.accountId, accountId),
        inArray(billLines.resourceId, ids),
        not(billLines.oneOff),
        between(billLines.day, from, to),
      ),
    )
    .groupBy(billLines.resourceId, billLines.currency)
    .having(sql`count(distinct ${billLines.day}) >= ${MIN_BILLED_DAYS}`);
  return billed.map(({ id, currency, day }) => {
    const { item, region, units } = found(items.find((one) => one.id === id));
    return {
      item,
      region,
      currency,
      billing: "onDemand",
      amount: new Decimal(day)
        .div(24 * units)
        .toDecimalPlaces(6)
        .toFixed(),
    };
  });
}

/** Works out unit prices from the account's settled bills. An item that is no longer billed keeps its last price. */
export async function learnPrices(db: Db, account: Account, at: Date, running: Deployment[]): Promise<void> {
  const range = { from: shiftDay(dayOf(at), -LEARNT_DAYS), to: lastSettledDay(at) };
  const quotesMachines = !CLOUD_PROFILES[account.cloud].gaps.some(
    (gap) => gap === "prices" || gap === "onDemandPrices",
  );
  const prices = [
    ...(quotesMachines ? [] : await machinePrices(db, account.id, range)),
    ...(await otherPrices(db, account.id, running, range)),
  ];
  const rows = uniqBy(
    prices.filter(({ amount }) => Number(amount) > 0),
    ({ item, region, billing }) => `${item} ${region} ${billing}`,
  );
  await upsert(
    db,
    unitPrices,
    rows.map((price) => ({ ...price, at, accountId: account.id, source: "bill" as const })),
  );
}
