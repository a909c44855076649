import { addSeconds } from "date-fns";
import { and, eq, inArray } from "drizzle-orm";
import { delay, pick, sortBy } from "es-toolkit";
import * as z from "zod";
import { lockAccount, teamAccount } from "@/lib/identity/accounts/access";
import type { Context } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import { rowWhere, upsert } from "@/lib/platform/db/rows";
import { invalid } from "@/lib/platform/errors";
import { LifetimeDays } from "@/lib/platform/input";
import { type CursorPage, CursorRequest, PageLimit, pageOf } from "@/lib/platform/paging";
import { deploymentsManaging } from "@/lib/provisioning/store/claims";
import { claims, deployments } from "@/lib/provisioning/tables";
import { type FoundResource, pendingImports, type Scan, scans } from "../tables";
import { type ImportProgress, importProgress } from "./imports";

export interface Discovery extends FoundResource {
  managed: boolean;
  deployment: { id: string; name: string } | null;
  /** An unused resource was once part of the deployment of this name. */
  leftBy: string | null;
  import: ImportProgress | null;
}

export interface ScanView extends Pick<Scan, "regions" | "regionsDone" | "gaps"> {
  startedAt: string;
  finished: boolean;
}

async function lastScan(ctx: Context, accountId: string): Promise<Scan | undefined> {
  const { id } = await teamAccount(ctx.db, ctx.actor.teamId, accountId);
  return await rowWhere(ctx.db, scans, eq(scans.accountId, id));
}

export const startScan = operation({
  route: "POST /accounts/{accountId}/discoveries",
  summary: "Start a scan of an account's regions",
  permission: "read",
  input: Id,
  atomic: true,
  async run(ctx, accountId): Promise<void> {
    await lockAccount(ctx, accountId);
    const last = await lastScan(ctx, accountId);
    if (last && !last.finishedAt) return;
    const scan = { accountId, startedAt: new Date(), finishedAt: null, regions: 0, regionsDone: 0, gaps: [] };
    // What the last scan found stays, so that the list is not empty meanwhile.
    await upsert(
      ctx.db,
      scans,
      [{ ...scan, found: [] }],
      ["startedAt", "finishedAt", "regions", "regionsDone", "gaps"],
    );
    await ctx.jobs.enqueue(ctx.db, "scans", { accountId });
  },
});

async function discoveriesOf(
  ctx: Context,
  accountId: string,
): Promise<{ scan: ScanView | null; items: Discovery[] }> {
  const { db, actor } = ctx;
  const scan = await lastScan(ctx, accountId);
  if (!scan) return { scan: null, items: [] };
  const ids = scan.found.map(({ id }) => id);
  const unusedIds = scan.found.filter(({ unused }) => unused).map(({ id }) => id);
  // Imports are read first, so that one that ends meanwhile is found among the deployments.
  const imports = await importProgress(db, accountId);
  const managers = await deploymentsManaging(db, actor.teamId, ids);
  const managerOf = new Map(managers.flatMap((one) => one.resources.map(({ id }) => [id, one] as const)));
  const former = await db
    .select({ resourceId: claims.resourceId, name: deployments.name })
    .from(claims)
    .innerJoin(deployments, eq(deployments.id, claims.deploymentId))
    .where(and(eq(deployments.teamId, actor.teamId), inArray(claims.resourceId, unusedIds)));
  const items = sortBy(scan.found, ["region", ({ parentId, id }) => parentId ?? id, "id"]).map((resource) => {
    const manager = managerOf.get(resource.id);
    return {
      ...resource,
      fromEarlierScan: resource.fromEarlierScan ?? false,
      managed: Boolean(manager),
      deployment: manager ? pick(manager, ["id", "name"]) : null,
      leftBy: former.find(({ resourceId }) => resourceId === resource.id)?.name ?? null,
      import: manager ? null : (imports.get(resource.id) ?? null),
    };
  });
  return {
    items,
    scan: {
      ...pick(scan, ["regions", "regionsDone", "gaps"]),
      startedAt: scan.startedAt.toISOString(),
      finished: scan.finishedAt !== null,
    },
  };
}

export const listDiscoveries = operation({
  route: "GET /accounts/{accountId}/discoveries",
  summary: "List what an account holds, managed or not",
  permission: "read",
  input: CursorRequest.extend({
    accountId: z.string(),
    limit: PageLimit.default(500),
    maxAge: z
      .int()
      .min(0)
      .nullable()
      .default(0)
      .describe("Seconds. The first page starts a scan if the last one is older. Null starts none"),
    wait: z
      .int()
      .min(0)
      .max(300)
      .default(120)
      .describe("Seconds to wait for the scan. After that, the answer has what is found so far"),
  }),
  async run(
    ctx,
    { accountId, maxAge, wait, ...page },
  ): Promise<CursorPage<Discovery> & { scan: ScanView | null }> {
    const last = await lastScan(ctx, accountId);
    const isStale = (seconds: number): boolean =>
      !last || (!page.cursor && addSeconds(last.finishedAt ?? last.startedAt, seconds) <= new Date());
    if (maxAge !== null && isStale(maxAge)) await startScan(ctx, accountId);
    const deadline = addSeconds(new Date(), wait);
    while ((await lastScan(ctx, accountId))?.finishedAt === null && new Date() < deadline) await delay(250);
    const { scan, items } = await discoveriesOf(ctx, accountId);
    return { ...pageOf(items, page), scan };
  },
});

const NOT_STARTED = { runId: null, tries: 0, problem: null };

export const importDiscoveries = operation({
  route: "POST /accounts/{accountId}/imports",
  summary: "Import what a scan found, each as a deployment. Follow it in the discoveries",
  permission: "operate",
  input: z.object({
    accountId: z.string(),
    resourceIds: z.array(z.string()).min(1).max(1000),
    expiresInDays: LifetimeDays.nullish(),
  }),
  atomic: true,
  async run(ctx, { accountId, resourceIds, expiresInDays = null }): Promise<void> {
    await lockAccount(ctx, accountId);
    const { items } = await discoveriesOf(ctx, accountId);
    for (const [index, resourceId] of resourceIds.entries()) {
      const item = items.find(({ id, blueprintId }) => id === resourceId && blueprintId);
      if (!item)
        throw invalid([{ path: `resourceIds.${index}`, code: "notOffered", params: { value: resourceId } }]);
      const { managed, import: progress, deployment: _deployment, leftBy: _leftBy, ...resource } = item;
      if (managed || progress?.state === "waiting" || progress?.state === "working") continue;
      await upsert(ctx.db, pendingImports, [
        { accountId, resourceId, resource, expiresInDays, userId: ctx.actor.userId, ...NOT_STARTED },
      ]);
    }
    await ctx.jobs.enqueue(ctx.db, "imports", { accountId });
  },
});
