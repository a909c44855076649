import { and, eq, sql } from "drizzle-orm";
import { compact, sortBy, uniq } from "es-toolkit";
import * as z from "zod";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { accounts, users } from "@/lib/identity/tables";
import { olderThan } from "@/lib/platform/db/rows";
import { type Paged, PageNumber } from "@/lib/platform/input";
import { type CursorPage, cursorPage, CursorRequest } from "@/lib/platform/paging";
import { SORTS } from "@/lib/provisioning/core/list-sorts";
import {
  DEPLOYMENTS_PER_PAGE,
  type DeploymentSummary,
  summariesWhere,
  teamDeploymentsWhere,
} from "../store/summaries";
import { deployments } from "../tables";
import { DeploymentFilters, matching, orderedBy, priceIn } from "./deployment-filters";
import { usualCurrency } from "./listed-price";

export const listDeployments = operation({
  query: "deployments",
  permission: "read",
  input: DeploymentFilters.extend({
    page: PageNumber,
    sort: z.enum(SORTS).optional(),
    descending: z.boolean().default(false),
  }),
  async run(ctx, { page, sort, descending, ...filters }): Promise<Paged<DeploymentSummary>> {
    const price = priceIn(ctx, filters);
    const filter = await matching(filters, price);
    const items = await summariesWhere(
      ctx,
      filter,
      page,
      DEPLOYMENTS_PER_PAGE,
      sort && (await orderedBy(sort, descending, filters.tag, price)),
    );
    return {
      items,
      pageCount: Math.ceil(
        (await ctx.db.$count(deployments, teamDeploymentsWhere(ctx, filter))) / DEPLOYMENTS_PER_PAGE,
      ),
    };
  },
});

/** The values that the list can be filtered by, each with its name. */
export const listDeploymentFacets = operation({
  query: "deploymentFacets",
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

export const pageDeployments = operation({
  route: "GET /deployments",
  summary: "List deployments, newest first",
  permission: "read",
  input: CursorRequest.extend({ cursor: z.uuid().optional(), ...DeploymentFilters.shape }),
  async run(ctx, { cursor, limit, ...filters }): Promise<CursorPage<DeploymentSummary>> {
    const filter = and(
      await matching(filters, priceIn(ctx, filters)),
      olderThan(deployments, deployments.createdAt, cursor),
    );
    return cursorPage(await summariesWhere(ctx, filter, 1, limit + 1), limit);
  },
});
