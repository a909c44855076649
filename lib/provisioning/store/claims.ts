import { and, eq, isNull, ne, or, sql } from "drizzle-orm";
import type { ResourceRecord } from "@/lib/engine/types";
import type { Db } from "@/lib/platform/db/connection";
import { inBatches } from "@/lib/platform/db/rows";
import { claims, deployments, runs } from "../tables";

/** Records whose these resources are, so that their bills find their deployment. */
export async function claimResources(tx: Db, deploymentId: string, resourceIds: string[]): Promise<void> {
  // A bill names a node pool by its own id, without its cluster's.
  const rows = resourceIds.map((id) => ({ deploymentId, resourceId: id.replace(/.*:(?=np)/, "") }));
  await inBatches(rows, (batch) => tx.insert(claims).values(batch).onConflictDoNothing());
}

/** Its name, if there is one. Two stacks that own one resource would each undo the other's changes. */
export async function deploymentManaging(
  tx: Db,
  teamId: string,
  resources: ResourceRecord[],
  exceptId?: string,
): Promise<string | undefined> {
  const holds = resources.flatMap(({ id }) =>
    [deployments.resources, runs.imports].map(
      (column) => sql`${column} @> ${JSON.stringify([{ id }])}::jsonb`,
    ),
  );
  const [holder] = await tx
    .select({ name: deployments.name })
    .from(deployments)
    .leftJoin(runs, and(eq(runs.deploymentId, deployments.id), isNull(runs.finishedAt)))
    .where(
      and(
        eq(deployments.teamId, teamId),
        isNull(deployments.removedAt),
        exceptId ? ne(deployments.id, exceptId) : undefined,
        or(...holds),
      ),
    );
  return holder?.name;
}
