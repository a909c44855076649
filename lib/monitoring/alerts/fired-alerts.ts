import { and, desc, eq, getTableColumns, isNotNull, type SQL } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { pick } from "es-toolkit";
import { users } from "@/lib/identity/tables";
import type { Db } from "@/lib/platform/db/connection";
import { type Deployment, deployments } from "@/lib/provisioning/tables";
import { type Alert, alerts, silences } from "../tables";
import { silenceOfAlert } from "./announce";

const OF_DEPLOYMENT = ["id", "name", "accountId", "ownerId", "editorIds", "userIds"] as const;

export interface FiredAlert {
  alert: Alert;
  deployment: Pick<Deployment, (typeof OF_DEPLOYMENT)[number]> | null;
  /** These two are people's names. */
  acknowledgedBy: string | null;
  silencedBy: string | null;
  silence: typeof silences.$inferSelect | null;
}

/** Lists a team's alerts that have fired, newest first. */
export function firedAlerts(
  db: Db,
  teamId: string,
  filter: SQL | undefined,
  limit = 10_000,
): Promise<FiredAlert[]> {
  const silencer = alias(users, "silencer");
  return db
    .select({
      alert: alerts,
      deployment: pick(getTableColumns(deployments), OF_DEPLOYMENT),
      acknowledgedBy: users.name,
      silencedBy: silencer.name,
      silence: silences,
    })
    .from(alerts)
    .leftJoin(deployments, eq(deployments.id, alerts.deploymentId))
    .leftJoin(users, eq(users.id, alerts.acknowledgedBy))
    .leftJoin(silences, silenceOfAlert())
    .leftJoin(silencer, eq(silencer.id, silences.createdBy))
    .where(and(eq(alerts.teamId, teamId), isNotNull(alerts.firedAt), filter))
    .orderBy(desc(alerts.firedAt), desc(alerts.id))
    .limit(limit);
}
