import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import { withinAccountLimit } from "@/lib/identity/accounts/access";
import type { InTeam } from "@/lib/identity/core/context";
import type { Actor } from "@/lib/identity/core/roles";
import type { Db } from "@/lib/platform/db/connection";
import { AppError, found } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import { DUE_AT, type HeldTimer, type Timer, TIMERS } from "../core/timers";
import { type Deployment, deployments } from "../tables";

/** Matches the deployments that the actor may see. */
export function visibleTo(actor: Actor): SQL | undefined {
  const { teamId, removedAt, accountId } = deployments;
  return and(eq(teamId, actor.teamId), isNull(removedAt), withinAccountLimit(actor, accountId));
}

function ofTeam(actor: Actor, id: string): SQL | undefined {
  return and(eq(deployments.id, parseId(id)), visibleTo(actor));
}

export async function teamDeployment({ db, actor }: InTeam, id: string): Promise<Deployment> {
  return found((await db.select().from(deployments).where(ofTeam(actor, id)))[0]);
}

/** Reads a deployment for the worker, whatever its team, and also once it is removed. */
export async function deploymentById(db: Db, id: string): Promise<Deployment> {
  return found((await db.select().from(deployments).where(eq(deployments.id, id)))[0]);
}

/** Makes changes to the deployment and its runs take turns, until the transaction ends. */
export async function lockDeployment({ db, actor }: InTeam, id: string): Promise<Deployment> {
  return found((await db.select().from(deployments).where(ofTeam(actor, id)).for("no key update"))[0]);
}

export function unprotected(deployment: Deployment): Deployment {
  if (deployment.protected) throw new AppError("protected");
  return deployment;
}

/** A timer that was set anew (`renewed`) or taken away needs no review, so a restore's hold on it ends. */
export async function updateDeployment(
  tx: Db,
  id: string,
  changes: Partial<Deployment>,
  renewed?: Timer,
): Promise<void> {
  const lifted = TIMERS.filter((timer) => timer === renewed || changes[DUE_AT[timer]] === null);
  await tx
    .update(deployments)
    .set({
      ...(lifted.length > 0 && { heldTimers: heldTimersWithout(lifted) }),
      ...changes,
      ...(changes.price !== undefined && { priceWhileStopped: null }),
      updatedAt: new Date(),
    })
    .where(eq(deployments.id, id));
}

export function heldTimersWithout(timers: HeldTimer[]): SQL {
  return timers.reduce((held, timer) => sql`${held} - ${timer}::text`, sql`${deployments.heldTimers}`);
}

export function passphraseOwner(deploymentId: string): string {
  return `passphrase:${deploymentId}`;
}
