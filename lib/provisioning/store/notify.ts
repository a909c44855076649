import { eq } from "drizzle-orm";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { audit } from "@/lib/identity/audit/audit";
import type { AuditAction } from "@/lib/identity/core/audit-actions";
import type { Subject } from "@/lib/identity/core/channel-filter";
import type { Context, Services } from "@/lib/identity/core/context";
import { type Announcement, notify } from "@/lib/identity/notifications/notify";
import { accounts } from "@/lib/identity/tables";
import { nameOfUser } from "@/lib/identity/teams/members";
import { found } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { type Deployment, deployments } from "../tables";
import { revisionOf } from "./revisions";

export type Notice = Pick<Announcement, "kind"> &
  Partial<Pick<Announcement, "params" | "path" | "audience" | "alert" | "subject">>;

/**
 * Announces what happened to a deployment: by default, to its owner and the admins, with a link to its page. Returns
 * what the channels were chosen by, or nothing if nobody was told.
 */
export async function announceAbout(
  services: Services,
  deploymentId: string,
  notice: Notice,
): Promise<Subject | undefined> {
  const [about] = await services.db
    .select()
    .from(deployments)
    .innerJoin(accounts, eq(accounts.id, deployments.accountId))
    .where(eq(deployments.id, deploymentId));
  const { teamId, name, ownerId, accountId, blueprintId, appliedRevision } = found(about).deployments;
  const { sandbox, sample } = found(about).accounts;
  // The sample's made-up history must notify nobody.
  if (sample === "building") return undefined;
  const { spec } = await revisionOf(services.db, deploymentId, appliedRevision);
  const subject = notice.subject ?? { accountId, tags: (await loadBlueprint(blueprintId)).tags(spec) };
  const audience: Announcement["audience"] = { people: [ownerId], role: "admin" };
  const usual = { teamId, sandbox, audience, path: `/deployments/${deploymentId}` };
  await notify(services, { ...usual, ...notice, subject, params: { ...notice.params, name } });
  return subject;
}

export async function notifyAbout(services: Services, deploymentId: string, notice: Notice): Promise<void> {
  await announceAbout(services, deploymentId, notice);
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
  await notifyAbout(ctx, id, {
    kind: "changedByOther",
    params: { action, by: await nameOfUser(db, actor.userId) },
    audience: { people: [ownerId] },
    ...(runId && { path: `/runs/${runId}` }),
  });
}
