import { sql } from "drizzle-orm";
import * as z from "zod";
import { operation } from "@/lib/identity/core/operation";
import { given, olderThan } from "@/lib/platform/db/rows";
import { type Paged, PageNumber, TypedText } from "@/lib/platform/input";
import { cursorPage, type CursorPage, CursorRequest } from "@/lib/platform/paging";
import {
  DEPLOYMENTS_PER_PAGE,
  type DeploymentSummary,
  summariesWhere,
  teamDeploymentsWhere,
} from "../store/summaries";
import { deployments } from "../tables";

export const listDeployments = operation({
  query: "deployments",
  permission: "read",
  input: z.object({
    search: TypedText.toLowerCase().max(200).default(""),
    page: PageNumber,
  }),
  async run(ctx, { search, page }): Promise<Paged<DeploymentSummary>> {
    // Unlike LIKE, strpos gives no character a meaning of its own.
    const filter = given(
      search,
      () => sql`strpos(${deployments.name} || ' ' || ${deployments.region}, ${search}) > 0`,
    );
    const items = await summariesWhere(ctx, filter, page);
    return {
      items,
      pageCount: Math.ceil(
        (await ctx.db.$count(deployments, teamDeploymentsWhere(ctx, filter))) / DEPLOYMENTS_PER_PAGE,
      ),
    };
  },
});

export const pageDeployments = operation({
  route: "GET /deployments",
  summary: "List deployments, newest first",
  permission: "read",
  input: CursorRequest.extend({ cursor: z.uuid().optional() }),
  async run(ctx, { cursor, limit }): Promise<CursorPage<DeploymentSummary>> {
    return cursorPage(
      await summariesWhere(ctx, olderThan(deployments, deployments.createdAt, cursor), 1, limit + 1),
      limit,
    );
  },
});
