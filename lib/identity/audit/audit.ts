import { eq } from "drizzle-orm";
import type { Db } from "@/lib/platform/db/connection";
import { rowsWhere } from "@/lib/platform/db/rows";
import type { JsonObject } from "@/lib/platform/json";
import type { AuditAction } from "../core/audit-actions";
import type { Actor } from "../core/roles";
import { auditEntries, members } from "../tables";

/** Without a `userId`, Slipway itself acted. */
export type AuditActor = Pick<Actor, "teamId"> & Partial<Actor>;

/** Call this in the transaction that makes the change, so that both commit or neither does. */
export async function audit(
  tx: Db,
  { teamId, userId, address, token, system }: AuditActor,
  action: AuditAction,
  targetId: string,
  details: JsonObject = {},
): Promise<void> {
  await tx.insert(auditEntries).values({
    teamId,
    userId: system ? null : userId,
    address,
    token: token?.name,
    action,
    targetId,
    details,
  });
}

/** An action that concerns a person rather than a team is audited in each of their teams. */
export async function auditInEveryTeam(
  tx: Db,
  by: Pick<Actor, "userId" | "address">,
  action: AuditAction,
  details?: JsonObject,
): Promise<void> {
  for (const { teamId } of await rowsWhere(tx, members, eq(members.userId, by.userId)))
    await audit(tx, { ...by, teamId }, action, by.userId, details);
}
