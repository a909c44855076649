import { and, desc, eq, isNotNull, isNull } from "drizzle-orm";
import * as z from "zod";
import { operation } from "@/lib/identity/core/operation";
import { given, iso, olderThan } from "@/lib/platform/db/rows";
import { type CursorPage, cursorPage, IdCursorRequest } from "@/lib/platform/paging";
import { deployments } from "@/lib/provisioning/tables";
import { type Alert, alerts } from "../tables";

export interface AlertView extends Pick<Alert, "id" | "kind" | "params" | "sandbox"> {
  deployment: { id: string; name: string } | null;
  firedAt: string | null;
  resolvedAt: string | null;
}

export const listAlerts = operation({
  route: "GET /alerts",
  summary: "List alerts, newest first",
  permission: "read",
  input: IdCursorRequest.extend({ resolved: z.boolean().default(false), deploymentId: z.uuid().optional() }),
  async run({ db, actor }, { resolved, cursor, limit, deploymentId }): Promise<CursorPage<AlertView>> {
    const { id, kind, params, sandbox, firedAt, resolvedAt } = alerts;
    const deployment = { id: deployments.id, name: deployments.name };
    const rows = await db
      .select({ id, kind, params, sandbox, firedAt: iso(firedAt), resolvedAt: iso(resolvedAt), deployment })
      .from(alerts)
      .leftJoin(deployments, eq(deployments.id, alerts.deploymentId))
      .where(
        and(
          eq(alerts.teamId, actor.teamId),
          isNotNull(firedAt),
          await olderThan(db, alerts, firedAt, cursor),
          (resolved ? isNotNull : isNull)(resolvedAt),
          given(deploymentId, (one) => eq(alerts.deploymentId, one)),
        ),
      )
      .orderBy(desc(firedAt), desc(id))
      .limit(limit + 1);
    return cursorPage(rows, limit);
  },
});
