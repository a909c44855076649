import { and, eq, sql } from "drizzle-orm";
import { compact, sortBy, uniq } from "es-toolkit";
import * as z from "zod";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { accounts, users } from "@/lib/identity/tables";
import { olderThan } from "@/lib/platform/db/rows";
import { parseInput } from "@/lib/platform/input";
import { type CursorPage, cursorPage, CursorRequest, IdCursorRequest } from "@/lib/platform/paging";
import { SORTS } from "../core/list-sorts";
import { type DeploymentSummary, summariesWhere, teamDeploymentsWhere } from "../store/summaries";
import { deployments } from "../tables";
import { DeploymentFilters, matching, orderedBy, priceIn, usualCurrency } from "./deployment-filters";

/** A sorted list can change its order between two pages, so its cursor is only a count of rows. */
const Position = z.object({ cursor: z.coerce.number().pipe(z.int32().min(0)).default(0) });

export const listDeployments = operation({
  route: "GET /deployments",
  summary: "List deployments, newest first unless `sort` is given",
  permission: "read",
  withinAccounts: true,
  input: CursorRequest.extend({
    ...DeploymentFilters.shape,
    sort: z.enum(SORTS).optional(),
    descending: z.boolean().default(false),
  }),
  async run(ctx, { cursor, limit, sort, descending, ...filters }): Promise<CursorPage<DeploymentSummary>> {
    const price = priceIn(ctx, filters);
    const filter = await matching(filters, price);
    if (!sort) {
      const older = await olderThan(
        ctx.db,
        deployments,
        deployments.createdAt,
        parseInput(IdCursorRequest, { cursor }).cursor,
      );
      return cursorPage(await summariesWhere(ctx, and(filter, older), { limit: limit + 1 }), limit);
    }
    const offset = parseInput(Position, { cursor }).cursor;
    const order = await orderedBy(sort, descending, filters.tag, price);
    const rows = await summariesWhere(ctx, filter, { limit: limit + 1, offset, order });
    return { data: rows.slice(0, limit), nextCursor: rows.length > limit ? String(offset + limit) : null };
  },
});

/** Lists the values that the list can be filtered by, each with its name. */
export const listDeploymentFacets = operation({
  permission: "read",
  input: NoInput,
  async run(ctx): Promise<
    Record<"accountId" | "region" | "ownerId", [value: string, name: string][]> & {
      usualCurrency?: string;
      currencies: string[];
    }
  > {
    const rows = await ctx.db
      .selectDistinct({
        accountId: accounts.id,
        account: accounts.name,
        region: deployments.region,
        ownerId: users.id,
        owner: users.name,
        currencies: sql<
          string[] | null
        >`jsonb_path_query_array(${deployments.price}, '$.totals[*].currency')`,
      })
      .from(deployments)
      .innerJoin(accounts, eq(accounts.id, deployments.accountId))
      .innerJoin(users, eq(users.id, deployments.ownerId))
      .where(teamDeploymentsWhere(ctx, undefined));
    const facet = (
      value: Exclude<keyof (typeof rows)[number], "currencies">,
      name = value,
    ): [string, string][] => [...new Map(sortBy(rows, [name]).map((row) => [row[value], row[name]]))];
    return {
      accountId: facet("accountId", "account"),
      region: facet("region"),
      ownerId: facet("ownerId", "owner"),
      usualCurrency: await usualCurrency(ctx.db, ctx.actor.teamId),
      currencies: uniq(compact(rows.flatMap(({ currencies }) => currencies))).sort(),
    };
  },
});
