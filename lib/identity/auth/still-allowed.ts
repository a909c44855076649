import { and, eq, gt } from "drizzle-orm";
import type { Db } from "@/lib/platform/db/connection";
import type { Actor } from "../core/roles";
import { signIns, tokens } from "../tables";
import { confirmedRoleOf } from "../teams/groups";

/** For what outlasts its request, such as a stream: whether the membership, and the sign-in or token, still stand. */
export async function isStillAllowed(db: Db, { userId, teamId, signInId, token }: Actor): Promise<boolean> {
  const now = new Date();
  if (signInId && !(await db.$count(signIns, and(eq(signIns.id, signInId), gt(signIns.expiresAt, now)))))
    return false;
  if (token && !(await db.$count(tokens, and(eq(tokens.id, token.id), gt(tokens.expiresAt, now)))))
    return false;
  return (await confirmedRoleOf(db, teamId, userId)) !== undefined;
}
