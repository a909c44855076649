import { and, eq, inArray, isNull, ne, or, sql } from "drizzle-orm";
import type { Db } from "@/lib/platform/db/connection";
import { CONFIRMED } from "../core/run-states";
import { type Deployment, deployments, revisions, runs } from "../tables";

export interface Dependent {
  id: string;
  name: string;
  blueprintId: string;
  resourceIds: string[];
}

/** The team's other deployments that stand on these resources: a node pool on its cluster, or anything in a network. */
export async function dependentsOf(
  db: Db,
  { id, teamId }: Deployment,
  resourceIds: string[],
): Promise<Dependent[]> {
  if (resourceIds.length === 0) return [];
  const inEffect = or(
    and(
      inArray(deployments.status, ["ready", "incomplete"]),
      sql`${revisions.number} in (${deployments.appliedRevision}, ${deployments.liveRevision})`,
    ),
    eq(revisions.number, runs.revision),
  );
  const namesOne = sql`jsonb_path_exists(${revisions.spec}, '$.** ? (@ == $ids[*])', ${JSON.stringify({ ids: resourceIds })}::jsonb)`;
  const rows = await db
    .selectDistinct({
      id: deployments.id,
      name: deployments.name,
      blueprintId: deployments.blueprintId,
      resources: deployments.resources,
    })
    .from(deployments)
    .leftJoin(runs, and(eq(runs.deploymentId, deployments.id), inArray(runs.status, CONFIRMED)))
    .innerJoin(revisions, and(eq(revisions.deploymentId, deployments.id), inEffect))
    .where(
      and(eq(deployments.teamId, teamId), ne(deployments.id, id), isNull(deployments.removedAt), namesOne),
    )
    .orderBy(deployments.name);
  return rows.map(({ resources, ...row }) => ({
    ...row,
    resourceIds: resources.map((resource) => resource.id),
  }));
}
