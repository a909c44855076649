import { Decimal } from "decimal.js";
import { and, sql, type SQL } from "drizzle-orm";
import { compact, groupBy, sortBy } from "es-toolkit";
import * as z from "zod";
import type { DayRange } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import { isKeyOf } from "@/lib/platform/json";
import { total } from "@/lib/platform/money";
import { exchangeRateOf } from "@/lib/provisioning/store/exchange-rate";
import { DIMENSIONS, type SpendGroup } from "./dimensions";
import { SpendCurrencyInput } from "./inputs";
import { slicesOf } from "./slices";

export const SpendFilter = z.object({
  by: z.enum(DIMENSIONS).default("deployment"),
  tag: z.string().max(128).default(""),
  purse: SpendCurrencyInput.optional(),
  accountId: z.uuid().optional(),
  deploymentId: z.uuid().optional(),
});
export type SpendFilter = z.infer<typeof SpendFilter> &
  DayRange & {
    teamId: string;
    /** Subscriptions that were ordered count as estimates. */
    withOrders?: boolean;
  };

/** Joins up bill lines and estimates. Grouped by person or cost centre, a job's charge moves from its deployment to its payer. */
function sourceRows({ by, withOrders }: SpendFilter): SQL {
  const payer = by === "owner" ? sql`member_id` : by === "costCentre" ? sql`cost_centre_id` : undefined;
  const sources = compact([
    sql`select team_id, day, currency, sandbox, account_id, deployment_id, tags, amount, null::numeric as estimate, resource_id, name, product, one_off, saved, null::uuid as payer_id from bill_lines`,
    sql`select team_id, day, currency, sandbox, null, deployment_id, null, 0, estimate, null, null, null, false, null, null from daily_usage`,
    withOrders &&
      sql`select d.team_id, day, currency, a.sandbox, null, deployment_id, null, 0, amount, null, null, null, true, null, null
        from purchases join deployments d on d.id = deployment_id join accounts a on a.id = d.account_id`,
    payer &&
      sql`select team_id, day, currency, sandbox, null, deployment_id, null, sign * billed, sign * estimate, null, null, null, false, null, case when sign > 0 then ${payer} end
        from job_charges, (values (1), (-1)) signs (sign) where ${payer} is not null`,
  ]);
  return sql.join(sources, sql` union all `);
}

/** Gives each bill line and estimate its group's key. A line without the tag takes its deployment's. */
function spendRows(request: SpendFilter, slice: SQL): SQL {
  const { teamId, from, to, by, tag, purse, accountId, deploymentId } = request;
  const tagged = sql`coalesce(s.tags ->> ${tag}::text, f.tags ->> ${tag}::text)`;
  const queue = sql`case when n.service then '(service)' when n.id is not null then coalesce(n.queue, d.name) end`;
  const product = sql`s.product`;
  const node = sql`left join nodes n on (n.deployment_id, n.id) = (s.deployment_id, s.resource_id)`;
  const allocated = (table: SQL): SQL =>
    sql`${table}.team_id = s.team_id and ${table}.since <= s.day and s.day < coalesce(${table}.until, 'infinity')`;
  const [key, label] = {
    deployment: [sql`d.id`, sql`d.name`],
    blueprint: [sql`d.blueprint_id`, sql`d.blueprint_id`],
    owner: [sql`u.id`, sql`u.name`],
    account: [sql`a.id`, sql`a.name`],
    costCentre: [sql`c.id`, sql`c.name`],
    queue: [queue, queue],
    product: [product, product],
    billing: [sql`n.billing`, sql`n.billing`],
    tag: [tagged, tagged],
  }[by];
  const joins = {
    owner: sql`left join users u on u.id = coalesce(s.payer_id,
    (select o.user_id from former_owners o where o.deployment_id = d.id and o.until > s.day order by o.until limit 1), d.created_by)`,
    // A resource's own assignment comes before its account's.
    costCentre: sql`left join allocations x on s.payer_id is null and ${allocated(sql`x`)} and x.subject = coalesce(s.deployment_id::text,
      (select min(r.subject) from allocations r where ${allocated(sql`r`)} and r.subject = s.resource_id), s.account_id::text)
    left join cost_centres c on c.id = coalesce(s.payer_id, x.cost_centre_id)`,
    queue: node,
    billing: node,
  };
  const rate = purse?.converted
    ? exchangeRateOf(teamId, sql`s.currency`, purse.currency, sql`s.day`)
    : undefined;
  const share = sql`${by === "costCentre" ? sql`coalesce(x.percent * 0.01, 1)` : sql`1`} * ${rate ?? sql`1`}`;
  // An estimate covers a whole deployment, so these groupings have none.
  const estimate = ["queue", "product", "billing"].includes(by)
    ? sql`null::numeric`
    : sql`s.estimate * ${share}`;
  const filter = and(
    sql`s.team_id = ${teamId} and s.day between ${from} and ${to} and s.sandbox = ${purse?.sandbox ?? false}`,
    slice,
    rate ? sql`${rate} is not null` : sql`s.currency = ${purse?.currency ?? ""}`,
    accountId ? sql`coalesce(s.account_id, d.account_id) = ${accountId}` : undefined,
    deploymentId ? sql`s.deployment_id = ${deploymentId}` : undefined,
  );
  return sql`(
    select s.day, ${key}::text as key, ${label} as label, s.deployment_id, d.name as deployment, s.amount * ${share} as amount, ${estimate} as estimate, s.resource_id, s.name, s.product,
      s.one_off, s.saved, d.price is not null and d.removed_at is null as running
    from (${sourceRows(request)}) s
    left join deployments d on d.id = s.deployment_id
    left join fleets f on f.deployment_id = d.id
    ${isKeyOf(joins, by) ? joins[by] : sql``}
    left join accounts a on a.id = coalesce(s.account_id, d.account_id)
    where ${filter}
  ) spend`;
}

export const GROUP_KEYS = { key: sql<string | null>`key`, label: sql<string | null>`label` };

type Summed<Keys extends Record<string, SQL>> = { [Name in keyof Keys]: Keys[Name]["_"]["type"] } & Pick<
  SpendGroup,
  "billed" | "estimate"
>;

/** Sums bills and estimates by these expressions over the columns of `spendRows`. The most expensive come first. */
export async function sumSpend<Keys extends Record<string, SQL>>(
  db: Db,
  filter: SpendFilter,
  keys: Keys,
  where?: SQL,
): Promise<Summed<Keys>[]> {
  const columns = Object.values(keys).map((key, index) => sql`${key} as ${sql.raw(`k${index}`)}`);
  const members = Object.keys(keys).map((name, index) => sql`${name}::text, ${sql.raw(`k${index}`)}`);
  const selection = {
    keys: sql<Summed<Keys>>`jsonb_build_object(${sql.join(members, sql`, `)})`,
    billed: sql<string>`billed`,
    estimate: sql<string | null>`estimate`,
  };
  const parts: { keys: Summed<Keys>; billed: string; estimate: string | null }[] = [];
  for (const slice of await slicesOf(db, filter.teamId, filter)) {
    const summed = sql`(select ${sql.join(columns, sql`, `)}, sum(amount)::text as billed, sum(estimate)::text as estimate
      from ${spendRows(filter, slice)} where ${where ?? sql`true`}
      group by ${sql.raw(columns.map((_column, index) => index + 1).join())}) summed`;
    parts.push(...(await db.select(selection).from(summed)));
  }
  const sums = Object.values(groupBy(parts, (part) => JSON.stringify(part.keys))).map((same) => {
    const estimates = compact(same.map(({ estimate }) => estimate));
    return {
      ...found(same[0]).keys,
      billed: total(same.map(({ billed }) => billed)),
      estimate: estimates.length > 0 ? new Decimal(total(estimates)).toFixed(2) : null,
    };
  });
  return sortBy(sums, [
    ({ billed }) => -Number(billed),
    ({ estimate }) => -Number(estimate),
    (row) => String(row.label),
  ]);
}
