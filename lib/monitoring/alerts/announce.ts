import { createHash } from "node:crypto";
import { and, eq, gt, type SQL } from "drizzle-orm";
import { pick } from "es-toolkit";
import type { Subject } from "@/lib/identity/core/channel-filter";
import type { Services } from "@/lib/identity/core/context";
import type { AlertEvent } from "@/lib/identity/core/notification-kinds";
import { type Announcement, notify } from "@/lib/identity/notifications/notify";
import { announceAbout } from "@/lib/provisioning/store/notify";
import { type Alert, alerts, silences } from "../tables";

export function fingerprintOf({ scope, key }: Pick<Alert, "scope" | "key">): string {
  return createHash("sha256").update(`${scope} ${key}`).digest("hex").slice(0, 16);
}

/** Joins an alert to the silence that covers it now. */
export function silenceOfAlert(): SQL | undefined {
  return and(eq(silences.scope, alerts.scope), eq(silences.key, alerts.key), gt(silences.until, new Date()));
}

async function tell(
  services: Services,
  alert: Alert,
  status: AlertEvent["status"],
  audience: Announcement["audience"],
): Promise<Subject | undefined> {
  const { id, teamId, scope, deploymentId } = alert;
  await services.jobs.enqueue(services.db, "alertmanagers", { teamId });
  const notice = {
    ...pick(alert, ["kind", "params", "sandbox"]),
    ...(audience && { audience }),
    alert: { id, status, fingerprint: fingerprintOf(alert) },
    path: status === "resolved" ? "/alerts?show=resolved" : "/alerts",
  };
  if (deploymentId)
    return announceAbout(services, deploymentId, { ...notice, subject: alert.subject ?? undefined });
  const subject = scope === teamId ? {} : { accountId: scope };
  await notify(services, { ...notice, teamId, subject });
  return subject;
}

/** The `people` are told besides the admins. By default, the deployment's owner is. */
export async function announceStart(
  services: Services,
  alert: Alert,
  people: string[] | undefined,
): Promise<void> {
  const subject = await tell(services, alert, "firing", people && { people, role: "admin" });
  await services.db.update(alerts).set({ announcedAt: new Date(), subject }).where(eq(alerts.id, alert.id));
}

/** Only the channels hear of an end, and they do so despite a silence, so that nothing stays open at their side. */
export async function announceEnd(services: Services, alert: Alert): Promise<void> {
  if (alert.subject) await tell(services, alert, "resolved", { people: [] });
}
