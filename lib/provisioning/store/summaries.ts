import { and, desc, eq, isNull, type SQL, sql } from "drizzle-orm";
import { compact } from "es-toolkit";
import type { Shortfall } from "@/lib/blueprints/fleet";
import { KEPT_STORAGE, type Price } from "@/lib/blueprints/price";
import type { Context } from "@/lib/identity/core/context";
import { accounts, users } from "@/lib/identity/tables";
import { iso } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import { type Relation, relationOf } from "../core/relation";
import { type Deployment, deployments, type Run, runs } from "../tables";
import { visibleTo } from "./deployments";
import { hasLeftMachinesBehind } from "./left-behind";

export interface DeploymentSummary extends Pick<
  Deployment,
  "id" | "name" | "blueprintId" | "region" | "status" | "price" | "ownerId"
> {
  owner: string;
  /** The reader has this relation to the deployment. */
  relation: Relation;
  /** The reader has a user in this cluster. */
  hasClusterUser: boolean;
  /** This is set while fewer nodes run than should. */
  degraded: Shortfall | null;
  drifted: boolean;
  /** Machines on subscription have left the deployment, and are still billed. */
  stillBilled: boolean;
  updatedAt: string;
  expiresAt: string | null;
  /** The deployment is to live this long from its first successful apply, which clears the value. */
  lifetimeDays: number | null;
  account: { id: string; name: string; sandbox: boolean };
  openRun: Pick<Run, "id" | "kind" | "status"> | null;
}

/** Storage that an earlier release kept has no stored price. */
export const presentPrice = sql`coalesce(${deployments.priceWhileStopped}, ${deployments.price},
  case when ${deployments.status} = 'storageKept' then ${JSON.stringify(KEPT_STORAGE)}::text::jsonb end)`;

export const isDrifted = sql<boolean>`exists (select from drifts where drifts.deployment_id = deployments.id and drifts.resources <> '[]')`;

export function teamDeploymentsWhere({ actor }: Context, filter: SQL | undefined): SQL | undefined {
  return and(visibleTo(actor), filter);
}

export async function summariesWhere(
  ctx: Context,
  filter: SQL | undefined,
  { limit, offset = 0, order }: { limit: number; offset?: number; order?: SQL } = { limit: 1 },
): Promise<DeploymentSummary[]> {
  const { id, name, blueprintId, region, status, updatedAt, expiresAt, lifetimeDays } = deployments;
  const { ownerId, editorIds, userIds } = deployments;
  const rows = await ctx.db
    .select({
      ...{ id, name, blueprintId, region, status, lifetimeDays, ownerId },
      updatedAt: iso(updatedAt),
      expiresAt: iso(expiresAt),
      price: sql`${presentPrice}`.mapWith((stored): Price | null => stored),
      owner: users.name,

      sharing: { ownerId, editorIds, userIds },
      hasClusterUser: sql<boolean>`exists (select from logins where logins.deployment_id = deployments.id and logins.user_id = ${ctx.actor.userId})`,
      // A shortfall that was seen before the last apply ended is out of date.
      degraded:
        sql`(select shortfall from fleets where fleets.deployment_id = deployments.id and deployments.status = 'ready'
  and not exists (select from runs applied where applied.deployment_id = deployments.id and applied.confirmed_at is not null and coalesce(applied.finished_at, 'infinity') > fleets.at))`.mapWith(
          (stored): Shortfall | null => stored,
        ),
      drifted: isDrifted,
      stillBilled: hasLeftMachinesBehind,
      account: { id: accounts.id, name: accounts.name, sandbox: accounts.sandbox },
      openRun: { id: runs.id, kind: runs.kind, status: runs.status },
    })
    .from(deployments)
    .innerJoin(accounts, eq(accounts.id, deployments.accountId))
    .innerJoin(users, eq(users.id, deployments.ownerId))
    .leftJoin(runs, and(eq(runs.deploymentId, deployments.id), isNull(runs.finishedAt)))
    .where(teamDeploymentsWhere(ctx, filter))
    .orderBy(...compact([order]), desc(deployments.createdAt), desc(deployments.id))
    .limit(limit)
    .offset(offset);
  return rows.map(({ sharing, ...summary }) => ({
    ...summary,
    relation: relationOf(ctx.actor, sharing, summary.hasClusterUser),
  }));
}

export async function summaryOf(ctx: Context, id: string): Promise<DeploymentSummary> {
  return found((await summariesWhere(ctx, eq(deployments.id, parseId(id))))[0]);
}
