import { and, desc, eq, isNotNull, isNull } from "drizzle-orm";
import * as z from "zod";
import type { Context } from "@/lib/context";
import { olderThan } from "@/lib/db/rows";
import { type Alert, alerts, deployments } from "@/lib/db/schema";
import { type Paged, PageNumber, parseInput } from "@/lib/input";
import { PageLimit } from "@/lib/paging";
import { authorize } from "@/lib/teams/roles";

const PAGE_SIZE = 25;
export const AlertsRequest = z.object({
  resolved: z.boolean().default(false),
  page: PageNumber,
  cursor: z.uuid().optional(),
  limit: PageLimit.default(PAGE_SIZE),
  deploymentId: z.uuid().optional(),
});
export type AlertsRequest = z.input<typeof AlertsRequest>;

export interface AlertView extends Pick<Alert, "id" | "kind" | "params" | "sandbox"> {
  deployment: { id: string; name: string } | null;
  firedAt: string | undefined;
  resolvedAt: string | undefined;
}

export async function listAlerts({ db, actor }: Context, raw: unknown): Promise<Paged<AlertView>> {
  authorize(actor, "read");
  const { resolved, page, cursor, limit, deploymentId } = parseInput(AlertsRequest, raw);
  const { id, kind, params, sandbox, firedAt, resolvedAt } = alerts;
  const filter = and(
    eq(alerts.teamId, actor.teamId),
    isNotNull(firedAt),
    olderThan(alerts, firedAt, cursor),
    (resolved ? isNotNull : isNull)(resolvedAt),
    deploymentId ? eq(alerts.deploymentId, deploymentId) : undefined,
  );
  const rows = await db
    .select({
      id,
      kind,
      params,
      sandbox,
      firedAt,
      resolvedAt,
      deployment: { id: deployments.id, name: deployments.name },
    })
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
}
