import { addMinutes } from "date-fns";
import { and, eq, isNull, notInArray, sql } from "drizzle-orm";
import { compact } from "es-toolkit";
import { inTransaction, type Services } from "@/lib/identity/core/context";
import type { AlertKind } from "@/lib/identity/core/notification-kinds";
import { fromNewRow, inBatches } from "@/lib/platform/db/rows";
import { type Alert, alerts, silences } from "../tables";
import { announceEnd, announceStart, silenceOfAlert } from "./announce";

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
  services: Services,
  scope: string,
  at = new Date(),
  except: string[] = [],
): Promise<void> {
  const over = and(eq(alerts.scope, scope), isNull(alerts.resolvedAt), notInArray(alerts.key, except));
  await services.db.delete(alerts).where(and(over, isNull(alerts.firedAt)));
  for (const alert of await services.db.update(alerts).set({ resolvedAt: at }).where(over).returning())
    await announceEnd(services, alert);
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
    await resolveAll(services, scope, at, keys);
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
    const waiting = await db
      .select({ alert: alerts, silencedUntil: silences.until })
      .from(alerts)
      .leftJoin(silences, silenceOfAlert())
      .where(and(open, isNull(alerts.announcedAt)));
    for (const { alert, silencedUntil } of waiting) {
      if (addMinutes(alert.since, MINUTES_BEFORE_FIRING[alert.kind] ?? 0) > at) continue;
      if (!alert.firedAt) await db.update(alerts).set({ firedAt: at }).where(eq(alerts.id, alert.id));
      if (!silencedUntil)
        await announceStart(services, alert, rows.find(({ key }) => key === alert.key)?.people);
    }
  });
}
