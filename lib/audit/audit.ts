import { eq } from "drizzle-orm";
import type { Db } from "@/lib/db/connection";
import { auditEntries, members } from "@/lib/db/schema";
import type { JsonObject } from "@/lib/json";
import type { Actor } from "@/lib/teams/roles";

export const AUDIT_ACTIONS = {
  team: ["create", "rename", "policy"],
  user: ["signIn", "signOut", "password", "rename"],
  member: ["role", "remove", "reset"],
  invitation: ["create", "revoke"],
  group: ["save", "remove"],
  token: ["create", "revoke"],
  channel: ["save", "remove", "test"],
  account: ["add", "update", "remove", "fault", "watch"],
  budget: ["save", "remove"],
  deployment: ["create", "update", "remove", "forget", "export", "kubeconfig", "snapshot", "restore"],
  revision: ["create", "fill"],
  template: ["save", "remove"],
  run: ["plan", "confirm", "cancel", "finish", "request", "comment", "approve", "reject"],
} as const;

export type AuditSubject = keyof typeof AUDIT_ACTIONS;
export type AuditAction = {
  [Subject in AuditSubject]: `${Subject}.${(typeof AUDIT_ACTIONS)[Subject][number]}`;
}[AuditSubject];

/** Without a `userId`, Slipway itself acted. */
export type Auditee = Pick<Actor, "teamId"> & Partial<Actor>;

/** Call it in the transaction that makes the change. */
export async function audit(
  tx: Db,
  { teamId, userId, address, token, timer }: Auditee,
  action: AuditAction,
  targetId: string,
  details: JsonObject = {},
): Promise<void> {
  await tx.insert(auditEntries).values({
    teamId,
    userId: timer ? null : userId,
    address,
    token: token?.name,
    action,
    targetId,
    details,
  });
}

/** For what concerns a person and no one team. */
export async function auditInEveryTeam(
  tx: Db,
  by: Pick<Actor, "userId" | "address">,
  action: AuditAction,
  details?: JsonObject,
): Promise<void> {
  for (const { teamId } of await tx.select().from(members).where(eq(members.userId, by.userId)))
    await audit(tx, { ...by, teamId }, action, by.userId, details);
}
