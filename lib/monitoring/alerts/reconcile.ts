import { addMinutes } from "date-fns";
import { and, eq, isNull, notInArray, sql } from "drizzle-orm";
import { compact, pick } from "es-toolkit";
import { inTransaction, type Services } from "@/lib/identity/core/context";
import type { AlertKind } from "@/lib/identity/core/notification-kinds";
import { notify } from "@/lib/identity/notifications/notify";
import type { Db } from "@/lib/platform/db/connection";
import { fromNewRow, inBatches } from "@/lib/platform/db/rows";
import { notifyAbout } from "@/lib/provisioning/store/notify";
import { type Alert, alerts } from "../tables";

/** How many minutes each condition must last before it fires. */
const MINUTES_BEFORE_FIRING: Record<AlertKind, number> = {
  priceNearLimit: 0,
  belowTarget: 10,
  stuckOnDemand: 60,
  idleNodes: 120,
  accountFailing: 15,
  budgetNear: 0,
  budgetSpent: 0,
  budgetEnded: 0,
  budgetForecast: 0,
  suddenRise: 0,
};
export interface Condition extends Pick<Alert, "kind" | "deploymentId" | "sandbox" | "params"> {
  /** Tells apart conditions of one kind and deployment. */
  about?: string;
  /** Those who are told besides the admins. By default, the deployment's owner. */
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

/** Given all that holds in a scope now: opens what is new, fires what has lasted, and resolves the rest. */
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
  await inTransaction(services, async (services) => {
    await resolveAll(
      services.db,
      scope,
      at,
      rows.map(({ key }) => key),
    );
    await inBatches(rows, (batch) =>
      services.db
        .insert(alerts)
        .values(batch)
        .onConflictDoUpdate({
          target: [alerts.scope, alerts.key],
          targetWhere: sql`resolved_at is null`,
          set: fromNewRow("params"),
        }),
    );
    const waiting = await services.db
      .select()
      .from(alerts)
      .where(and(open, isNull(alerts.firedAt)));
    for (const alert of waiting.filter(
      ({ kind, since }) => addMinutes(since, MINUTES_BEFORE_FIRING[kind]) <= at,
    )) {
      await services.db.update(alerts).set({ firedAt: at }).where(eq(alerts.id, alert.id));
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
