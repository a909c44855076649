import { and, eq, or } from "drizzle-orm";
import type { InTeam } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { logins } from "../tables";

/** Gives the actor's own user name in a cluster. */
export async function ownLogin({ db, actor }: InTeam, deploymentId: string): Promise<string | undefined> {
  const [login] = await db
    .select()
    .from(logins)
    .where(and(eq(logins.deploymentId, deploymentId), eq(logins.userId, actor.userId)));
  return login?.name;
}

/** A member has one user in a cluster, and a user has one member. */
export async function linkLogin(
  db: Db,
  deploymentId: string,
  name: string,
  userId: string | undefined,
): Promise<void> {
  const either = or(eq(logins.name, name), userId ? eq(logins.userId, userId) : undefined);
  await db.transaction(async (tx) => {
    await tx.delete(logins).where(and(eq(logins.deploymentId, deploymentId), either));
    if (userId) await tx.insert(logins).values({ deploymentId, userId, name });
  });
}
