import { and, eq, getTableColumns, isNull } from "drizzle-orm";
import { members, users } from "@/lib/identity/tables";
import type { Db } from "@/lib/platform/db/connection";
import { includes, relationOf } from "@/lib/provisioning/core/relation";
import type { Deployment } from "@/lib/provisioning/tables";
import { nodeRequests, type StoredRequest } from "../tables";

/** Oldest first. A request lapses when another revision is applied, and is set aside while its author lacks Edit. */
export async function openRequestsOf(
  db: Db,
  deployment: Deployment,
): Promise<(StoredRequest & { author: string })[]> {
  const { id, teamId, liveRevision } = deployment;
  const open = await db
    .select({ ...getTableColumns(nodeRequests), author: users.name, role: members.role })
    .from(nodeRequests)
    .innerJoin(users, eq(users.id, nodeRequests.createdBy))
    .innerJoin(members, and(eq(members.teamId, teamId), eq(members.userId, users.id)))
    .where(
      and(
        eq(nodeRequests.deploymentId, id),
        isNull(nodeRequests.closedAt),
        eq(nodeRequests.revision, liveRevision ?? 0),
      ),
    )
    .orderBy(nodeRequests.createdAt);
  return open.filter(({ role, createdBy: userId }) =>
    includes(relationOf({ role, userId }, deployment, false), "edit"),
  );
}
