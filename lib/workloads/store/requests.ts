import { and, eq, getTableColumns, isNull } from "drizzle-orm";
import { users } from "@/lib/identity/tables";
import type { Db } from "@/lib/platform/db/connection";
import type { Deployment } from "@/lib/provisioning/tables";
import { nodeRequests, type StoredRequest } from "../tables";

/** Oldest first. A request lapses when another revision is applied. */
export function openRequestsOf(
  db: Db,
  { id, liveRevision }: Deployment,
): Promise<(StoredRequest & { author: string })[]> {
  return db
    .select({ ...getTableColumns(nodeRequests), author: users.name })
    .from(nodeRequests)
    .innerJoin(users, eq(users.id, nodeRequests.createdBy))
    .where(
      and(
        eq(nodeRequests.deploymentId, id),
        isNull(nodeRequests.closedAt),
        eq(nodeRequests.revision, liveRevision ?? 0),
      ),
    )
    .orderBy(nodeRequests.createdAt);
}
