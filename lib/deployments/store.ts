import { and, eq, isNull } from "drizzle-orm";
import type { Db } from "@/lib/db/connection";
import { type Deployment, deployments } from "@/lib/db/schema";
import { AppError, found } from "@/lib/errors";
import { parseId } from "@/lib/input";

/** Inside a transaction, it also makes changes to the deployment and its runs take turns. */
export async function teamDeployment(db: Db, teamId: string, id: unknown): Promise<Deployment> {
  const [deployment] = await db
    .select()
    .from(deployments)
    .where(
      and(eq(deployments.id, parseId(id)), eq(deployments.teamId, teamId), isNull(deployments.removedAt)),
    )
    .for("no key update");
  return found(deployment);
}

export function unprotected(deployment: Deployment): Deployment {
  if (deployment.protected) throw new AppError("protected");
  return deployment;
}

export async function updateDeployment(tx: Db, id: string, changes: Partial<Deployment>): Promise<void> {
  await tx
    .update(deployments)
    .set({ ...changes, updatedAt: new Date() })
    .where(eq(deployments.id, id));
}

export function passphraseOwner(deploymentId: string): string {
  return `passphrase:${deploymentId}`;
}
