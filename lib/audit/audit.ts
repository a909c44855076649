import type { Db } from "@/lib/db/connection";
import { auditEntries } from "@/lib/db/schema";
import type { JsonObject } from "@/lib/json";

export type AuditAction =
  | "team.create"
  | `user.${"signIn" | "signOut"}`
  | `account.${"add" | "update" | "remove" | "fault" | "watch"}`
  | `budget.${"save" | "remove"}`
  | `deployment.${"create" | "update" | "remove" | "forget" | "export" | "kubeconfig"}`
  | `revision.${"create" | "fill"}`
  | `template.${"save" | "remove"}`
  | `run.${"plan" | "confirm" | "cancel" | "finish"}`;

/** Call it in the transaction that makes the change. Without a `userId`, Slipway itself acted. */
export async function audit(
  tx: Db,
  by: { teamId: string; userId?: string },
  action: AuditAction,
  targetId: string,
  details: JsonObject = {},
): Promise<void> {
  await tx.insert(auditEntries).values({ teamId: by.teamId, userId: by.userId, action, targetId, details });
}
