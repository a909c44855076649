import { inArray, sql } from "drizzle-orm";
import { map } from "es-toolkit/compat";
import type { Db } from "@/lib/platform/db/connection";

// The fleet collection sets `left_behind` on subscription machines that have left their deployment.

export const hasLeftMachinesBehind = sql<boolean>`exists (select from nodes where nodes.deployment_id = deployments.id and nodes.left_behind)`;

export function leftBehindBy(db: Db, deploymentId: string): Promise<{ id: string; name: string }[]> {
  return db
    .select({ id: sql<string>`id`, name: sql<string>`name` })
    .from(sql`nodes`)
    .where(sql`deployment_id = ${deploymentId} and left_behind`)
    .orderBy(sql`name`);
}

/** Until a collection has asked the cloud, the machines that a destroy could not release are taken to be there. */
export async function markLeftBehind(
  db: Db,
  deploymentId: string,
  machines: { id: string }[],
): Promise<void> {
  const named = inArray(sql`id`, map(machines, "id"));
  await db.execute(
    sql`update nodes set left_behind = true where deployment_id = ${deploymentId} and ${named}`,
  );
}
