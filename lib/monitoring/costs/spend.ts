import { and, eq, gte, lte, sql, type SQL } from "drizzle-orm";
import { uniq, without } from "es-toolkit";
import * as z from "zod";
import { OWNER_TAG } from "@/lib/blueprints/tags";
import type { DayRange } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { given, sumOf } from "@/lib/platform/db/rows";
import { isKeyOf } from "@/lib/platform/json";
import { currenciesAmong, type SpendCurrency } from "@/lib/platform/money";
import { billLines, dailyUsage, fleets } from "../tables";
import { DIMENSIONS } from "./dimensions";
import { SpendCurrencyInput } from "./inputs";

export const SpendFilter = z.object({
  by: z.enum(DIMENSIONS).default("deployment"),
  tag: z.string().max(128).default(""),
  purse: SpendCurrencyInput.optional(),
  accountId: z.uuid().optional(),
  deploymentId: z.uuid().optional(),
});
export type SpendFilter = z.infer<typeof SpendFilter> & DayRange & { teamId: string };

/** Bill lines and estimates as one relation, each row under its group. A node without tags has its deployment's. */
export function spendRows({ teamId, from, to, by, tag, purse, accountId, deploymentId }: SpendFilter): SQL {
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
    owner: sql`left join users u on u.id = coalesce(
    (select o.user_id from former_owners o where o.deployment_id = d.id and o.until > s.day order by o.until limit 1), d.created_by)`,
    // A resource's own assignment comes before its account's.
    costCentre: sql`left join allocations x on ${allocated(sql`x`)} and x.subject = coalesce(s.deployment_id::text,
      (select min(r.subject) from allocations r where ${allocated(sql`r`)} and r.subject = s.resource_id), s.account_id::text)
    left join cost_centres c on c.id = x.cost_centre_id`,
    queue: node,
    billing: node,
  };
  const share = by === "costCentre" ? sql`coalesce(x.percent * 0.01, 1)` : sql`1`;
  // An estimate is of a whole deployment.
  const estimate = ["queue", "product", "billing"].includes(by)
    ? sql`null::numeric`
    : sql`s.estimate * ${share}`;
  const filter = and(
    sql`s.team_id = ${teamId} and s.day between ${from} and ${to} and s.currency = ${purse?.currency ?? ""} and s.sandbox = ${purse?.sandbox ?? false}`,
    accountId ? sql`coalesce(s.account_id, d.account_id) = ${accountId}` : undefined,
    deploymentId ? sql`s.deployment_id = ${deploymentId}` : undefined,
  );
  return sql`(
    select s.day, ${key}::text as key, ${label} as label, d.id as deployment_id, d.name as deployment, s.amount * ${share} as amount, ${estimate} as estimate, s.resource_id, s.name, s.product
    from (
      select team_id, day, currency, sandbox, account_id, deployment_id, tags, amount, null::numeric as estimate, resource_id, name, product from bill_lines
      union all
      select team_id, day, currency, sandbox, null, deployment_id, null, 0, estimate, null, null, null from daily_usage
    ) s
    left join deployments d on d.id = s.deployment_id
    left join fleets f on f.deployment_id = d.id
    ${isKeyOf(joins, by) ? joins[by] : sql``}
    left join accounts a on a.id = coalesce(s.account_id, d.account_id)
    where ${filter}
  ) spend`;
}

export const GROUP_COLUMNS = {
  key: sql<string | null>`key`,
  label: sql<string | null>`label`,
  billed: sumOf(sql`amount`),
  estimate: sql<string | null>`round(sum(estimate), 2)::text`,
};

export interface SpendChoices {
  purses: SpendCurrency[];
  purse: SpendCurrency | undefined;
  tags: string[];
}

/** What a report over these days can be asked for. Without a currency, it is the first. */
export async function spendChoices(
  db: Db,
  teamId: string,
  { from, to, accountId, deploymentId }: DayRange & Pick<SpendFilter, "accountId" | "deploymentId">,
  asked: SpendCurrency | undefined,
): Promise<SpendChoices> {
  const inRange = (table: typeof billLines | typeof dailyUsage): SQL | undefined =>
    and(eq(table.teamId, teamId), gte(table.day, from), lte(table.day, to));
  const currenciesIn = (
    table: typeof billLines | typeof dailyUsage,
  ): Promise<{ currency: string | null; sandbox: boolean }[]> =>
    db
      .selectDistinct({ currency: table.currency, sandbox: table.sandbox })
      .from(table)
      .where(
        and(
          inRange(table),
          given(deploymentId, (id) => eq(table.deploymentId, id)),
          given(accountId, (id) =>
            "accountId" in table
              ? eq(table.accountId, id)
              : sql`deployment_id in (select id from deployments where account_id = ${id})`,
          ),
        ),
      );
  const purses = currenciesAmong([...(await currenciesIn(billLines)), ...(await currenciesIn(dailyUsage))]);
  const tags = [
    ...(await db
      .selectDistinct({ tag: sql<string>`jsonb_object_keys(tags)` })
      .from(billLines)
      .where(inRange(billLines))),
    ...(await db
      .selectDistinct({ tag: sql<string>`jsonb_object_keys(tags)` })
      .from(fleets)
      .where(eq(fleets.teamId, teamId))),
  ];
  return {
    purses,
    purse: asked ?? purses[0],
    tags: without(uniq(tags.map(({ tag }) => tag)), OWNER_TAG).sort(),
  };
}
