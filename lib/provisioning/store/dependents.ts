import { and, eq, getTableColumns, inArray, isNull, ne, or, sql } from "drizzle-orm";
import { pick } from "es-toolkit";
import { map } from "es-toolkit/compat";
import type { Db } from "@/lib/platform/db/connection";
import { type JsonObject, leaves } from "@/lib/platform/json";
import { deletedIds } from "../core/plan";
import { CONFIRMED } from "../core/run-states";
import { type Deployment, deployments, revisions, type Run, runs } from "../tables";

export interface Dependent extends Pick<Deployment, "id" | "name" | "blueprintId"> {
  resourceIds: string[];
}

/** Lists the team's other deployments that stand on these resources, as a node pool does on its cluster. */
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
    .selectDistinct(pick(getTableColumns(deployments), ["id", "name", "blueprintId", "resources"]))
    .from(deployments)
    .leftJoin(runs, and(eq(runs.deploymentId, deployments.id), inArray(runs.status, CONFIRMED)))
    .innerJoin(revisions, and(eq(revisions.deploymentId, deployments.id), inEffect))
    .where(
      and(eq(deployments.teamId, teamId), ne(deployments.id, id), isNull(deployments.removedAt), namesOne),
    )
    .orderBy(deployments.name);
  return rows.map(({ resources, ...row }) => ({ ...row, resourceIds: map(resources, "id") }));
}

/** Names another deployment whose confirmed run deletes something that this spec stands on. */
export async function parentBeingDeleted(
  db: Db,
  { teamId, deploymentId }: Run,
  spec: JsonObject,
): Promise<string | undefined> {
  const named = leaves(spec).map(([, value]) => value);
  const applying = and(eq(runs.teamId, teamId), isNull(runs.finishedAt), inArray(runs.status, CONFIRMED));
  const others = await db
    .select({ name: deployments.name, plan: runs.plan })
    .from(runs)
    .innerJoin(deployments, eq(deployments.id, runs.deploymentId))
    .where(and(applying, ne(runs.deploymentId, deploymentId)));
  return others.find(({ plan }) => plan && deletedIds(plan).some((id) => named.includes(id)))?.name;
}
