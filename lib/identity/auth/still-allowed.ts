import { and, eq, gt } from "drizzle-orm";
import type { Db } from "@/lib/platform/db/connection";
import type { Actor } from "../core/roles";
import { signIns, tokens } from "../tables";
import { confirmedRoleOf } from "../teams/groups";

/** A stream outlasts its request, so it calls this to check that the membership and the sign-in or token are still valid. */
export async function isStillAllowed(db: Db, { userId, teamId, signInId, token }: Actor): Promise<boolean> {
  const now = new Date();
  if (signInId && !(await db.$count(signIns, and(eq(signIns.id, signInId), gt(signIns.expiresAt, now)))))
    return false;
  if (token && !(await db.$count(tokens, and(eq(tokens.id, token.id), gt(tokens.expiresAt, now)))))
    return false;
  return (await confirmedRoleOf(db, teamId, userId)) !== undefined;
}
