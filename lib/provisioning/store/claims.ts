import { and, desc, eq, isNotNull, isNull, ne, or, sql, type SQL } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { difference } from "es-toolkit";
import { map } from "es-toolkit/compat";
import type { ResourceRecord } from "@/lib/engine/types";
import type { Db } from "@/lib/platform/db/connection";
import { inBatches } from "@/lib/platform/db/rows";
import { claims, type Deployment, deployments, runs } from "../tables";

/** A bill names a node pool by its own id, without its cluster's. */
export function claimedId(resourceId: string): string {
  return resourceId.replace(/.*:(?=np)/, "");
}

/** Records which deployment has these resources, so that their bills can be attributed to it. */
export async function claimResources(tx: Db, deploymentId: string, resourceIds: string[]): Promise<void> {
  const rows = resourceIds.map((id) => ({ deploymentId, resourceId: claimedId(id) }));
  await inBatches(rows, (batch) => tx.insert(claims).values(batch).onConflictDoNothing());
}

function holdsAny(column: PgColumn, resources: ResourceRecord[]): SQL | undefined {
  return or(...resources.map(({ id }) => sql`${column} @> ${JSON.stringify([{ id }])}::jsonb`));
}

/** Lists the team's deployments that have any of these resources. */
export function deploymentsManaging(db: Db, teamId: string, ids: string[]): Promise<Deployment[]> {
  const holds = sql`jsonb_path_exists(${deployments.resources}, '$[*].id ? (@ == $ids[*])', ${JSON.stringify({ ids })}::jsonb)`;
  return db
    .select()
    .from(deployments)
    .where(and(eq(deployments.teamId, teamId), isNull(deployments.removedAt), holds));
}

/** Names the deployment that manages one of these resources. Two stacks would undo each other's changes. */
export async function deploymentManaging(
  tx: Db,
  teamId: string,
  resources: ResourceRecord[],
  exceptId?: string,
): Promise<string | undefined> {
  const [deployment] = await tx
    .select({ name: deployments.name })
    .from(deployments)
    .leftJoin(runs, and(eq(runs.deploymentId, deployments.id), isNull(runs.finishedAt)))
    .where(
      and(
        eq(deployments.teamId, teamId),
        isNull(deployments.removedAt),
        exceptId ? ne(deployments.id, exceptId) : undefined,
        or(holdsAny(deployments.resources, resources), holdsAny(runs.imports, resources)),
      ),
    );
  return deployment?.name;
}

/** Lists the ids that the deployment once had and that are not among `present`. */
export async function formerResourceIds(
  db: Db,
  deploymentId: string,
  present: ResourceRecord[],
): Promise<string[]> {
  const rows = await db.select().from(claims).where(eq(claims.deploymentId, deploymentId));
  return difference(
    map(rows, "resourceId"),
    present.map(({ id }) => claimedId(id)),
  );
}

/** Finds the deployment that last had one of these resources, and was forgotten. */
export async function forgottenDeploymentWith(
  db: Db,
  teamId: string,
  resources: ResourceRecord[],
): Promise<Deployment | undefined> {
  const forgotten = and(eq(deployments.teamId, teamId), isNotNull(deployments.removedAt));
  const [deployment] = await db
    .select()
    .from(deployments)
    .where(and(forgotten, holdsAny(deployments.resources, resources)))
    .orderBy(desc(deployments.removedAt))
    .limit(1);
  return deployment;
}
