import { and, eq } from "drizzle-orm";
import type { Role } from "@/lib/identity/core/role-names";
import { members, users } from "@/lib/identity/tables";
import type { Db } from "@/lib/platform/db/connection";
import { reviews, type Run } from "../tables";

/** Oldest first, each with its author's present role. */
export function reviewsOf(
  db: Db,
  { id, teamId }: Run,
): Promise<{ review: typeof reviews.$inferSelect; author: string; role: Role | null }[]> {
  return db
    .select({ review: reviews, author: users.name, role: members.role })
    .from(reviews)
    .innerJoin(users, eq(users.id, reviews.userId))
    .leftJoin(members, and(eq(members.userId, reviews.userId), eq(members.teamId, teamId)))
    .where(eq(reviews.runId, id))
    .orderBy(reviews.createdAt);
}
