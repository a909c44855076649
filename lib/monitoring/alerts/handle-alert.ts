import { addMinutes } from "date-fns";
import { and, eq, isNull } from "drizzle-orm";
import * as z from "zod";
import { audit } from "@/lib/identity/audit/audit";
import type { AuditAction } from "@/lib/identity/core/audit-actions";
import type { Context } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import { type Actor, can } from "@/lib/identity/core/roles";
import { upsert } from "@/lib/platform/db/rows";
import { AppError, found } from "@/lib/platform/errors";
import { parseId, typedNumber } from "@/lib/platform/input";
import type { JsonObject } from "@/lib/platform/json";
import { includes, relationOf, type Sharing } from "@/lib/provisioning/core/relation";
import { type Alert, alerts, silences } from "../tables";
import { type FiredAlert, firedAlerts } from "./fired-alerts";

const MAX_SILENCE_HOURS = 30 * 24;

/** A budget watches over a deployment's people, so they cannot quieten its alerts by themselves. */
export function mayHandle(actor: Actor, { scope, teamId }: Alert, deployment: Sharing | null): boolean {
  if (!deployment || scope === teamId) return can(actor.role, "operate");
  return includes(relationOf(actor, deployment, false), "edit");
}

async function teamAlert({ db, actor }: Context, id: string): Promise<FiredAlert> {
  return found((await firedAlerts(db, actor.teamId, eq(alerts.id, parseId(id))))[0]);
}

async function toAlert(ctx: Context, input: string | { alertId: string }): Promise<void> {
  const { alert, deployment } = await teamAlert(ctx, typeof input === "string" ? input : input.alertId);
  if (!mayHandle(ctx.actor, alert, deployment))
    throw new AppError("forbidden", {
      params: { permission: deployment && alert.scope !== alert.teamId ? "edit" : "operate" },
    });
}

async function record(
  { db, actor, jobs }: Context,
  action: AuditAction,
  { id, kind, scope, deploymentId }: Alert,
  details?: JsonObject,
): Promise<void> {
  await audit(db, actor, action, deploymentId ?? scope, { alertId: id, kind, ...details });
  await jobs.enqueue(db, "alertmanagers", { teamId: actor.teamId });
}

export const acknowledgeAlert = operation({
  route: "POST /alerts/{alertId}/acknowledge",
  summary: "Say that you are dealing with an alert",
  permission: "deploy",
  relation: toAlert,
  input: Id,
  atomic: true,
  async run(ctx, id): Promise<void> {
    const [alert] = await ctx.db
      .update(alerts)
      .set({ acknowledgedAt: new Date(), acknowledgedBy: ctx.actor.userId })
      .where(and(eq(alerts.id, id), isNull(alerts.resolvedAt)))
      .returning();
    if (!alert) throw new AppError("alertResolved");
    await record(ctx, "alert.acknowledge", alert);
  },
});

export const silenceAlert = operation({
  route: "PUT /alerts/{alertId}/silence",
  summary: "Silence an alert and its returns for a time",
  permission: "deploy",
  relation: toAlert,
  input: z.object({
    alertId: z.string(),
    hours: typedNumber(z.number().min(0.25).max(MAX_SILENCE_HOURS)),
    reason: z.string().trim().min(1, "required").max(500),
  }),
  atomic: true,
  async run(ctx, { alertId, hours, reason }): Promise<void> {
    const { alert } = await teamAlert(ctx, alertId);
    const until = addMinutes(new Date(), Math.round(hours * 60));
    await upsert(ctx.db, silences, [
      { scope: alert.scope, key: alert.key, createdBy: ctx.actor.userId, until, reason },
    ]);
    await record(ctx, "alert.silence", alert, { until: until.toISOString(), reason });
  },
});

export const unsilenceAlert = operation({
  route: "DELETE /alerts/{alertId}/silence",
  summary: "End an alert's silence now",
  permission: "deploy",
  relation: toAlert,
  input: Id,
  atomic: true,
  async run(ctx, id): Promise<void> {
    const { alert, silence } = await teamAlert(ctx, id);
    if (!silence) return;
    await ctx.db.delete(silences).where(and(eq(silences.scope, alert.scope), eq(silences.key, alert.key)));
    await record(ctx, "alert.unsilence", alert);
  },
});
