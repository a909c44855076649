import { and, eq, isNotNull, isNull } from "drizzle-orm";
import { pick } from "es-toolkit";
import * as z from "zod";
import { type Severity, severityOf } from "@/lib/identity/core/notification-kinds";
import { operation } from "@/lib/identity/core/operation";
import { given, olderThan } from "@/lib/platform/db/rows";
import { type CursorPage, cursorPage, IdCursorRequest } from "@/lib/platform/paging";
import { type Alert, alerts } from "../tables";
import { fingerprintOf } from "./announce";
import { firedAlerts } from "./fired-alerts";
import { mayHandle } from "./handle-alert";

export interface AlertView extends Pick<Alert, "id" | "kind" | "params" | "sandbox"> {
  /** The fingerprint stays the same when the same thing goes wrong again. */
  fingerprint: string;
  severity: Severity;
  deployment: { id: string; name: string } | null;
  firedAt: string | null;
  resolvedAt: string | null;
  acknowledged: { by: string; at: string } | null;
  silenced: { by: string; until: string; reason: string } | null;
  /** The reader may acknowledge and silence the alert. */
  mayHandle: boolean;
}

export const listAlerts = operation({
  route: "GET /alerts",
  summary: "List alerts, newest first",
  permission: "read",
  input: IdCursorRequest.extend({ resolved: z.boolean().default(false), deploymentId: z.uuid().optional() }),
  async run({ db, actor }, { resolved, cursor, limit, deploymentId }): Promise<CursorPage<AlertView>> {
    const filter = and(
      await olderThan(db, alerts, alerts.firedAt, cursor),
      (resolved ? isNotNull : isNull)(alerts.resolvedAt),
      given(deploymentId, (one) => eq(alerts.deploymentId, one)),
    );
    const views = (await firedAlerts(db, actor.teamId, filter, limit + 1)).map(
      ({ alert, deployment, acknowledgedBy, silence, silencedBy }): AlertView => ({
        ...pick(alert, ["id", "kind", "params", "sandbox"]),
        fingerprint: fingerprintOf(alert),
        severity: severityOf(alert.kind),
        deployment: deployment && pick(deployment, ["id", "name"]),
        firedAt: alert.firedAt?.toISOString() ?? null,
        resolvedAt: alert.resolvedAt?.toISOString() ?? null,
        acknowledged: alert.acknowledgedAt && {
          by: acknowledgedBy ?? "",
          at: alert.acknowledgedAt.toISOString(),
        },
        silenced: silence && {
          by: silencedBy ?? "",
          until: silence.until.toISOString(),
          reason: silence.reason,
        },
        mayHandle: mayHandle(actor, alert, deployment),
      }),
    );
    return cursorPage(views, limit);
  },
});
