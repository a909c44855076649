import { and, arrayContains, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { InTeam } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { AppError, found } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import { DUE_AT, type HeldTimer, TIMERS } from "../core/timers";
import { type Deployment, deployments } from "../tables";

function ofTeam(teamId: string, id: string): SQL | undefined {
  return and(eq(deployments.id, parseId(id)), eq(deployments.teamId, teamId), isNull(deployments.removedAt));
}

export async function teamDeployment({ db, actor }: InTeam, id: string): Promise<Deployment> {
  return found((await db.select().from(deployments).where(ofTeam(actor.teamId, id)))[0]);
}

/** Makes changes to the deployment and its runs take turns, until the transaction ends. */
export async function lockDeployment({ db, actor }: InTeam, id: string): Promise<Deployment> {
  return found((await db.select().from(deployments).where(ofTeam(actor.teamId, id)).for("no key update"))[0]);
}

export function unprotected(deployment: Deployment): Deployment {
  if (deployment.protected) throw new AppError("protected");
  return deployment;
}

export async function updateDeployment(tx: Db, id: string, changes: Partial<Deployment>): Promise<void> {
  await tx
    .update(deployments)
    .set({
      ...changes,
      ...(changes.price !== undefined && { priceWhileStopped: null }),
      updatedAt: new Date(),
    })
    .where(eq(deployments.id, id));
  for (const timer of TIMERS) if (changes[DUE_AT[timer]] === null) await liftTimerHold(tx, id, timer);
}

/** A timer that someone has set anew or taken away needs no review. */
export async function liftTimerHold(tx: Db, id: string, timer: HeldTimer): Promise<void> {
  await tx
    .update(deployments)
    .set({ heldTimers: sql`${deployments.heldTimers} - ${timer}::text` })
    .where(and(eq(deployments.id, id), arrayContains(deployments.heldTimers, [timer])));
}

export function passphraseOwner(deploymentId: string): string {
  return `passphrase:${deploymentId}`;
}
