import { and, eq, inArray, sql } from "drizzle-orm";
import type { Context } from "@/lib/identity/core/context";
import { authorize } from "@/lib/identity/core/roles";
import { auditEntries } from "@/lib/identity/tables";
import { found } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import { requireRelation } from "@/lib/provisioning/access/relations";
import type { Relation } from "@/lib/provisioning/core/relation";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { ownLogin } from "@/lib/provisioning/store/logins";
import type { Deployment } from "@/lib/provisioning/tables";
import { type BatchJob, batchJobs } from "../tables";

// Use is enough for one's own jobs and cluster user. Anyone else's need Own.

export async function jobOf({ db }: Context, deploymentId: string, jobId: string): Promise<BatchJob> {
  const own = and(eq(batchJobs.id, parseId(jobId)), eq(batchJobs.deploymentId, deploymentId));
  return found((await db.select().from(batchJobs).where(own))[0]);
}

export function isOwnJob(
  { memberId, user }: Pick<BatchJob, "memberId" | "user">,
  userId: string,
  login: string | undefined,
): boolean {
  return memberId ? memberId === userId : user === login;
}

export async function relationForJob(
  { jobId }: { deploymentId: string; jobId: string },
  ctx: Context,
  { id }: Deployment,
): Promise<Relation> {
  return isOwnJob(await jobOf(ctx, id, jobId), ctx.actor.userId, await ownLogin(ctx, id)) ? "use" : "own";
}

export async function relationForUser(
  { name }: { deploymentId: string; name: string },
  ctx: Context,
  { id }: Deployment,
): Promise<Relation> {
  return name === (await ownLogin(ctx, id)) ? "use" : "own";
}

/** A reused name gets its old home folder and jobs back, so Use is not enough to take someone else's. */
async function wasAnothers({ db, actor }: Context, deploymentId: string, name: string): Promise<boolean> {
  const jobs = and(
    eq(batchJobs.deploymentId, deploymentId),
    eq(batchJobs.user, name),
    sql`${batchJobs.memberId} is distinct from ${actor.userId}`,
  );
  const changes = and(
    eq(auditEntries.teamId, actor.teamId),
    eq(auditEntries.targetId, deploymentId),
    inArray(auditEntries.action, ["login.add", "login.link", "login.remove"]),
    sql`${auditEntries.details} ->> 'login' = ${name} and ${auditEntries.userId} is distinct from ${actor.userId}`,
  );
  return (await db.$count(batchJobs, jobs)) + (await db.$count(auditEntries, changes)) > 0;
}

/** Use allows one user of one's own, because a second would leave the first one's jobs charged to nobody. */
export async function relationForNewUser(
  { name, sudo, memberId }: { deploymentId: string; name: string; sudo: boolean; memberId?: string | null },
  ctx: Context,
  { id }: Deployment,
): Promise<Relation> {
  const firstOwn = memberId === ctx.actor.userId && !(await ownLogin(ctx, id));
  return firstOwn && !sudo && !(await wasAnothers(ctx, id, name)) ? "use" : "own";
}

/** A job that runs as someone else is charged to them, so only an admin may submit one. */
export async function maySubmit(
  ctx: Context,
  { deploymentId, user }: { deploymentId: string; user?: string },
): Promise<void> {
  const deployment = await teamDeployment(ctx, deploymentId);
  await requireRelation(ctx, deployment, "use");
  if (user && user !== (await ownLogin(ctx, deployment.id))) authorize(ctx.actor, "manageTeam");
}

/** Requires Edit, or Own to end jobs. Only operators may leave an instance running outside every budget. */
export async function mayAsk(
  ctx: Context,
  { deploymentId, ...asked }: { deploymentId: string; kind?: string; endJobs?: boolean; terminate?: boolean },
): Promise<void> {
  await requireRelation(
    ctx,
    await teamDeployment(ctx, deploymentId),
    asked.endJobs || asked.kind === "follow" ? "own" : "edit",
  );
  if (asked.terminate === false) authorize(ctx.actor, "operate");
}
