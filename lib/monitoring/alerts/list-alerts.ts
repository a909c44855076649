import { and, desc, eq, isNotNull, isNull } from "drizzle-orm";
import * as z from "zod";
import { operation } from "@/lib/identity/core/operation";
import { olderThan } from "@/lib/platform/db/rows";
import { type Paged, PageNumber } from "@/lib/platform/input";
import { PageLimit } from "@/lib/platform/paging";
import { deployments } from "@/lib/provisioning/tables";
import { type Alert, alerts } from "../tables";

const PAGE_SIZE = 25;
export const AlertsRequest = z.object({
  resolved: z.boolean().default(false),
  page: PageNumber,
  cursor: z.uuid().optional(),
  limit: PageLimit.default(PAGE_SIZE),
  deploymentId: z.uuid().optional(),
});

export interface AlertView extends Pick<Alert, "id" | "kind" | "params" | "sandbox"> {
  deployment: { id: string; name: string } | null;
  firedAt: string | undefined;
  resolvedAt: string | undefined;
}

export const listAlerts = operation({
  query: "alerts",
  permission: "read",
  input: AlertsRequest,
  async run({ db, actor }, { resolved, page, cursor, limit, deploymentId }): Promise<Paged<AlertView>> {
    const { id, kind, params, sandbox, firedAt, resolvedAt } = alerts;
    const filter = and(
      eq(alerts.teamId, actor.teamId),
      isNotNull(firedAt),
      olderThan(alerts, firedAt, cursor),
      (resolved ? isNotNull : isNull)(resolvedAt),
      deploymentId ? eq(alerts.deploymentId, deploymentId) : undefined,
    );
    const deployment = { id: deployments.id, name: deployments.name };
    const rows = await db
      .select({ id, kind, params, sandbox, firedAt, resolvedAt, deployment })
      .from(alerts)
      .leftJoin(deployments, eq(deployments.id, alerts.deploymentId))
      .where(filter)
      .orderBy(desc(firedAt), desc(id))
      .limit(limit)
      .offset((page - 1) * limit);
    return {
      items: rows.map((row) => ({
        ...row,
        firedAt: row.firedAt?.toISOString(),
        resolvedAt: row.resolvedAt?.toISOString(),
      })),
      pageCount: Math.ceil((await db.$count(alerts, filter)) / limit),
    };
  },
});
