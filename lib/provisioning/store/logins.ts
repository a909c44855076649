import { and, eq } from "drizzle-orm";
import type { InTeam } from "@/lib/identity/core/context";
import { logins } from "../tables";

/** The actor's own account in a cluster. */
export async function ownLogin({ db, actor }: InTeam, deploymentId: string): Promise<string | undefined> {
  const [login] = await db
    .select()
    .from(logins)
    .where(and(eq(logins.deploymentId, deploymentId), eq(logins.userId, actor.userId)));
  return login?.name;
}
