import { addMinutes } from "date-fns";
import { and, eq, isNull, notInArray, sql } from "drizzle-orm";
import { compact, pick } from "es-toolkit";
import { inTransaction, type Services } from "@/lib/identity/core/context";
import type { AlertKind } from "@/lib/identity/core/notification-kinds";
import { notify } from "@/lib/identity/notifications/notify";
import type { Db } from "@/lib/platform/db/connection";
import { fromNewRow, inBatches, rowsWhere } from "@/lib/platform/db/rows";
import { notifyAbout } from "@/lib/provisioning/store/notify";
import { type Alert, alerts } from "../tables";

/** These conditions must last so many minutes before they fire. The others fire at once. */
const MINUTES_BEFORE_FIRING: Partial<Record<AlertKind, number>> = {
  belowTarget: 10,
  stuckOnDemand: 60,
  idleNodes: 120,
  accountFailing: 15,
};
export interface Condition extends Pick<Alert, "kind" | "deploymentId" | "sandbox" | "params"> {
  /** This tells apart conditions of the same kind and deployment. */
  about?: string;
  /** These people are told besides the admins. By default, the deployment's owner is. */
  people?: string[];
}

export async function resolveAll(
  tx: Db,
  scope: string,
  at = new Date(),
  except: string[] = [],
): Promise<void> {
  const over = and(eq(alerts.scope, scope), isNull(alerts.resolvedAt), notInArray(alerts.key, except));
  await tx.delete(alerts).where(and(over, isNull(alerts.firedAt)));
  await tx.update(alerts).set({ resolvedAt: at }).where(over);
}

/** Takes all the conditions that hold in a scope now. Opens the new ones, fires those that have lasted, and resolves the rest. */
export async function reconcile(
  services: Services,
  teamId: string,
  scope: string,
  conditions: Condition[],
  at: Date,
): Promise<void> {
  const open = and(eq(alerts.scope, scope), isNull(alerts.resolvedAt));
  const rows = conditions.map(({ about, ...condition }) => ({
    ...condition,
    teamId,
    scope,
    since: at,
    key: compact([condition.kind, condition.deploymentId, about]).join(" "),
  }));
  const keys = rows.map(({ key }) => key);
  await inTransaction(services, async (services) => {
    const { db } = services;
    await resolveAll(db, scope, at, keys);
    await inBatches(rows, (batch) =>
      db
        .insert(alerts)
        .values(batch)
        .onConflictDoUpdate({
          target: [alerts.scope, alerts.key],
          targetWhere: sql`resolved_at is null`,
          set: fromNewRow("params"),
        }),
    );
    const waiting = await rowsWhere(db, alerts, open, isNull(alerts.firedAt));
    for (const alert of waiting) {
      if (addMinutes(alert.since, MINUTES_BEFORE_FIRING[alert.kind] ?? 0) > at) continue;
      await db.update(alerts).set({ firedAt: at }).where(eq(alerts.id, alert.id));
      const { deploymentId } = alert;
      const people = rows.find(({ key }) => key === alert.key)?.people;
      const notice = {
        ...pick(alert, ["kind", "params", "sandbox"]),
        ...(people && { audience: { people, role: "admin" as const } }),
        teamId,
        path: "/alerts",
      };
      await (deploymentId ? notifyAbout(services, deploymentId, notice) : notify(services, notice));
    }
  });
}
