import { and, eq, gte, lte, sql, type SQL } from "drizzle-orm";
import { uniq, without } from "es-toolkit";
import * as z from "zod";
import { OWNER_TAG } from "@/lib/blueprints/tags";
import type { DayRange } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { given, sumOf } from "@/lib/platform/db/rows";
import { type SpendCurrency, currenciesAmong } from "@/lib/platform/money";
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
  const [key, label] = {
    deployment: [sql`d.id`, sql`d.name`],
    blueprint: [sql`d.blueprint_id`, sql`d.blueprint_id`],
    owner: [sql`u.id`, sql`u.name`],
    account: [sql`a.id`, sql`a.name`],
    tag: [tagged, tagged],
  }[by];
  const filter = and(
    sql`s.team_id = ${teamId} and s.day between ${from} and ${to} and s.currency = ${purse?.currency ?? ""} and s.sandbox = ${purse?.sandbox ?? false}`,
    accountId ? sql`coalesce(s.account_id, d.account_id) = ${accountId}` : undefined,
    deploymentId ? sql`s.deployment_id = ${deploymentId}` : undefined,
  );
  return sql`(
    select s.day, ${key}::text as key, ${label} as label, d.id as deployment_id, d.name as deployment, s.amount, s.estimate, s.resource_id, s.name, s.product
    from (
      select team_id, day, currency, sandbox, account_id, deployment_id, tags, amount, null::numeric as estimate, resource_id, name, product from bill_lines
      union all
      select team_id, day, currency, sandbox, null, deployment_id, null, 0, estimate, null, null, null from daily_usage
    ) s
    left join deployments d on d.id = s.deployment_id
    left join fleets f on f.deployment_id = d.id
    left join users u on u.id = d.created_by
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
