import { and, desc, eq, isNull, sql, type SQL } from "drizzle-orm";
import * as z from "zod";
import type { Price } from "@/lib/blueprints/price";
import type { Context } from "@/lib/context";
import { given, olderThan } from "@/lib/db/rows";
import { accounts, deployments, runs, users } from "@/lib/db/schema";
import { found } from "@/lib/errors";
import { type Paged, PageNumber, parseId, parseInput, TypedText } from "@/lib/input";
import { cursorPage, type CursorPage, CursorRequest } from "@/lib/paging";
import type { OpenRun } from "@/lib/runs/status";
import { authorize } from "@/lib/teams/roles";
import type { DeploymentStatus } from "./status";

const PAGE_SIZE = 25;

const ListRequest = z.object({
  search: TypedText.toLowerCase().max(200).default(""),
  page: PageNumber,
});

export type DeploymentsRequest = z.input<typeof ListRequest>;

export interface DeploymentSummary {
  id: string;
  name: string;
  blueprintId: string;
  region: string;
  status: DeploymentStatus;
  price: Price | null;
  owner: string;
  drifted: boolean;
  updatedAt: string;
  expiresAt: string | null;
  account: { id: string; name: string; sandbox: boolean };
  openRun: OpenRun | null;
}

function ofTeam({ actor }: Context, filter: SQL | undefined): SQL | undefined {
  return and(eq(deployments.teamId, actor.teamId), isNull(deployments.removedAt), filter);
}

export async function summariesWhere(
  ctx: Context,
  filter: SQL | undefined,
  page = 1,
  size = PAGE_SIZE,
): Promise<DeploymentSummary[]> {
  authorize(ctx.actor, "read");
  const { id, name, blueprintId, region, status, price, updatedAt, expiresAt } = deployments;
  const rows = await ctx.db
    .select({
      ...{ id, name, blueprintId, region, status, price, updatedAt, expiresAt },
      owner: users.name,
      drifted: sql<boolean>`exists (select from drifts where drifts.deployment_id = deployments.id and drifts.resources <> '[]')`,
      account: { id: accounts.id, name: accounts.name, sandbox: accounts.sandbox },
      openRun: { id: runs.id, kind: runs.kind, status: runs.status },
    })
    .from(deployments)
    .innerJoin(accounts, eq(accounts.id, deployments.accountId))
    .innerJoin(users, eq(users.id, deployments.createdBy))
    .leftJoin(runs, and(eq(runs.deploymentId, deployments.id), isNull(runs.finishedAt)))
    .where(ofTeam(ctx, filter))
    .orderBy(desc(deployments.createdAt), desc(deployments.id))
    .limit(size)
    .offset((page - 1) * size);
  return rows.map((row) => ({
    ...row,
    updatedAt: row.updatedAt.toISOString(),
    expiresAt: row.expiresAt?.toISOString() ?? null,
  }));
}

export async function listDeployments(ctx: Context, raw: unknown): Promise<Paged<DeploymentSummary>> {
  const { search, page } = parseInput(ListRequest, raw);
  // Unlike LIKE, strpos gives no character a meaning of its own.
  const filter = given(
    search,
    () => sql`strpos(${deployments.name} || ' ' || ${deployments.region}, ${search}) > 0`,
  );
  const items = await summariesWhere(ctx, filter, page);
  return { items, pageCount: Math.ceil((await ctx.db.$count(deployments, ofTeam(ctx, filter))) / PAGE_SIZE) };
}

export async function pageDeployments(ctx: Context, raw: unknown): Promise<CursorPage<DeploymentSummary>> {
  const { cursor, limit } = parseInput(CursorRequest.extend({ cursor: z.uuid().optional() }), raw);
  return cursorPage(
    await summariesWhere(ctx, olderThan(deployments, deployments.createdAt, cursor), 1, limit + 1),
    limit,
  );
}

export async function summaryOf(ctx: Context, id: unknown): Promise<DeploymentSummary> {
  return found((await summariesWhere(ctx, eq(deployments.id, parseId(id))))[0]);
}
