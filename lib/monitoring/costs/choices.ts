import { and, eq, sql } from "drizzle-orm";
import { compact, uniq, without } from "es-toolkit";
import { OWNER_TAG } from "@/lib/blueprints/tags";
import type { DayRange } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { given } from "@/lib/platform/db/rows";
import { currenciesAmong, type SpendCurrency } from "@/lib/platform/money";
import { fleets } from "../tables";
import { convertedCurrencies, exchangeRatesOf } from "./exchange";
import { slicesOf } from "./slices";
import { SpendFilter } from "./spend";

export interface SpendChoices {
  purses: SpendCurrency[];
  purse: SpendCurrency | undefined;
  tags: string[];
}

/** Lists the currencies and tags that a report over these days can use. The default currency is the first. */
export async function spendChoices(
  db: Db,
  teamId: string,
  { from, to, accountId, deploymentId }: DayRange & Pick<SpendFilter, "accountId" | "deploymentId">,
  asked: SpendCurrency | undefined,
): Promise<SpendChoices> {
  const seen: { currency: string | null; sandbox: boolean; tag: string | null; own: boolean }[] = [];
  const own = and(
    sql`true`,
    given(deploymentId, (id) => sql`s.deployment_id = ${id}`),
    given(
      accountId,
      (id) =>
        sql`coalesce(s.account_id, (select account_id from deployments where id = s.deployment_id)) = ${id}`,
    ),
  );
  for (const slice of await slicesOf(db, teamId, { from, to })) {
    seen.push(
      ...(await db.selectDistinct({
        currency: sql<string | null>`currency`,
        sandbox: sql<boolean>`sandbox`,
        own: sql<boolean>`own`,
        tag: sql<string | null>`tag`,
      }).from(sql`(select distinct currency, sandbox, tags, coalesce(${own}, false) as own
        from (select team_id, day, currency, sandbox, account_id, deployment_id, tags - ${OWNER_TAG}::text as tags from bill_lines
          union all select team_id, day, currency, sandbox, null, deployment_id, null from daily_usage) s
        where s.team_id = ${teamId} and s.day between ${from} and ${to} and ${slice}) kinds left join jsonb_object_keys(tags) tag on true`)),
    );
  }
  const ofFleets = await db
    .selectDistinct({ tag: sql<string>`jsonb_object_keys(tags)` })
    .from(fleets)
    .where(eq(fleets.teamId, teamId));
  const currencies = currenciesAmong(seen.filter((row) => row.own));
  const purses = [...currencies, ...convertedCurrencies(currencies, await exchangeRatesOf(db, teamId))];
  return {
    purses,
    purse: asked ?? purses[0],
    tags: without(uniq(compact([...seen, ...ofFleets].map(({ tag }) => tag))), OWNER_TAG).sort(),
  };
}
