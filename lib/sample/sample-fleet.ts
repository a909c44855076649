import { and, eq, inArray, isNotNull, isNull, lt } from "drizzle-orm";
import { addSandboxAccounts } from "@/lib/accounts/sandbox-account";
import { reviewBudgetAlerts } from "@/lib/alerts/budget-alerts";
import { audit } from "@/lib/audit/audit";
import type { CloudId } from "@/lib/clouds/types";
import { refreshReports } from "@/lib/collection/refresh-reports";
import type { Context } from "@/lib/context";
import { nameTaken } from "@/lib/db/conflicts";
import type { Db } from "@/lib/db/connection";
import {
  type Account,
  accounts,
  alerts,
  billLines,
  budgets,
  dailyUsage,
  deployments,
  fleets,
  fleetSamples,
  nodes,
  spotMarkets,
  spotPrices,
  spotStock,
  watches,
} from "@/lib/db/schema";
import { AppError } from "@/lib/errors";
import { discardOpenPlan } from "@/lib/runs/start-run";
import { authorize } from "@/lib/teams/roles";

const ACCOUNT_NAMES: Record<CloudId, string> = {
  alibaba: "Sample (Alibaba Cloud)",
  spot: "Sample (Spot)",
  volcengine: "Sample (Volcengine)",
};

export function sampleAccounts(db: Db, teamId: string): Promise<Account[]> {
  return db
    .select()
    .from(accounts)
    .where(and(eq(accounts.teamId, teamId), isNotNull(accounts.sample), isNull(accounts.removedAt)));
}

/** The sample lives in Sandbox accounts of its own, whose clocks can be turned back without disturbing anyone. */
export async function addSampleFleet(ctx: Context): Promise<void> {
  const { db, actor, jobs } = ctx;
  authorize(actor, "manageAccounts");
  await db
    .transaction(async (tx) => {
      if ((await sampleAccounts(tx, actor.teamId)).length > 0) throw new AppError("sampleExists");
      const ids = await addSandboxAccounts(ctx, tx, ACCOUNT_NAMES);
      await tx.update(accounts).set({ sample: "building" }).where(inArray(accounts.id, ids));
      await jobs.enqueue(tx, "samples", { teamId: actor.teamId, userId: actor.userId });
    })
    .catch(nameTaken("accounts_name"));
}

/** For builds whose worker has gone. */
export async function failSamplesBefore(db: Db, time: Date): Promise<void> {
  await db
    .update(accounts)
    .set({ sample: "failed" })
    .where(and(eq(accounts.sample, "building"), lt(accounts.createdAt, time)));
}

/** Nothing in it is real, so nothing needs destroying. */
export async function removeSampleFleet(ctx: Context): Promise<void> {
  const { db, actor } = ctx;
  authorize(actor, "manageAccounts");
  await db.transaction(async (tx) => {
    const samples = await sampleAccounts(tx, actor.teamId);
    if (samples.some(({ sample }) => sample === "building")) throw new AppError("sampleBuilding");
    const accountIds = samples.map(({ id }) => id);
    const own = await tx.select().from(deployments).where(inArray(deployments.accountId, accountIds));
    const ids = own.map(({ id }) => id);
    for (const id of ids) await discardOpenPlan(ctx, tx, id);
    for (const table of [billLines, spotPrices, spotStock, spotMarkets, watches])
      await tx.delete(table).where(inArray(table.accountId, accountIds));
    for (const table of [fleets, fleetSamples, dailyUsage, nodes, budgets, alerts])
      await tx.delete(table).where(inArray(table.deploymentId, ids));
    await tx.delete(alerts).where(inArray(alerts.scope, accountIds));
    await tx
      .update(deployments)
      .set({ removedAt: new Date() })
      .where(and(inArray(deployments.id, ids), isNull(deployments.removedAt)));
    await tx.update(accounts).set({ removedAt: new Date() }).where(inArray(accounts.id, accountIds));
    for (const { id, name } of samples) await audit(tx, actor, "account.remove", id, { name });
  });
  await refreshReports(db, actor.teamId);
  await reviewBudgetAlerts(ctx, actor.teamId, new Date());
}
