import { and, eq, gt } from "drizzle-orm";
import type { Db } from "@/lib/platform/db/connection";
import type { Actor } from "../core/roles";
import { members, signIns, tokens } from "../tables";
import { hasLapsed } from "../teams/groups";
import { membership } from "../teams/members";

/** For what outlasts its request, such as a stream: whether the membership, and the sign-in or token, still stand. */
export async function isStillAllowed(db: Db, { userId, teamId, signInId, token }: Actor): Promise<boolean> {
  const now = new Date();
  if (signInId && !(await db.$count(signIns, and(eq(signIns.id, signInId), gt(signIns.expiresAt, now)))))
    return false;
  if (token && !(await db.$count(tokens, and(eq(tokens.id, token.id), gt(tokens.expiresAt, now)))))
    return false;
  const [member] = await db.select().from(members).where(membership(teamId, userId));
  return member !== undefined && !hasLapsed(member);
}
