import { eq } from "drizzle-orm";
import { audit } from "@/lib/identity/audit/audit";
import type { AuditAction } from "@/lib/identity/core/audit-actions";
import type { Context, Services } from "@/lib/identity/core/context";
import { type Announcement, notify } from "@/lib/identity/notifications/notify";
import { accounts, users } from "@/lib/identity/tables";
import { found } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { type Deployment, deployments } from "../tables";

export type Notice = Pick<Announcement, "kind"> & Partial<Pick<Announcement, "params" | "path" | "audience">>;

/** Announces what happened to a deployment: by default, to its owner and the admins, with a link to its page. */
export async function notifyAbout(services: Services, deploymentId: string, notice: Notice): Promise<void> {
  const [about] = await services.db
    .select()
    .from(deployments)
    .innerJoin(accounts, eq(accounts.id, deployments.accountId))
    .where(eq(deployments.id, deploymentId));
  const { teamId, name, ownerId } = found(about).deployments;
  const { sandbox, sample } = found(about).accounts;
  // The sample's made-up history must notify nobody.
  if (sample === "building") return;
  const audience: Announcement["audience"] = { people: [ownerId], role: "admin" };
  const usual = { teamId, sandbox, audience, path: `/deployments/${deploymentId}` };
  await notify(services, { ...usual, ...notice, params: { ...notice.params, name } });
}

/** Audits a change to a deployment or its run, and tells the owner if someone else made it. */
export async function recordChange(
  ctx: Context,
  { id, ownerId }: Pick<Deployment, "id" | "ownerId">,
  action: AuditAction,
  details?: JsonObject,
  runId?: string,
): Promise<void> {
  const { db, actor } = ctx;
  await audit(db, actor, action, runId ?? id, details);
  if (actor.system || actor.userId === ownerId) return;
  const [by] = await db.select().from(users).where(eq(users.id, actor.userId));
  await notifyAbout(ctx, id, {
    kind: "changedByOther",
    params: { action, by: found(by).name },
    audience: { people: [ownerId] },
    ...(runId && { path: `/runs/${runId}` }),
  });
}
