import { min } from "date-fns";
import { and, eq, gte, inArray, isNull, lte, or, sql } from "drizzle-orm";
import { uniq } from "es-toolkit";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { addSandboxAccounts } from "@/lib/identity/accounts/sandbox-account";
import { sampleAccounts } from "@/lib/identity/accounts/store";
import { audit } from "@/lib/identity/audit/audit";
import { type Context, inTransaction } from "@/lib/identity/core/context";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { accounts, notifications } from "@/lib/identity/tables";
import { reviewBudgetAlerts } from "@/lib/monitoring/budgets/budget-alerts";
import { refreshReports } from "@/lib/monitoring/collection/refresh-reports";
import {
  alerts,
  billLines,
  budgets,
  dailyUsage,
  fleets,
  fleetSamples,
  jobCharges,
  nodes,
  spotMarkets,
  spotPrices,
  spotStock,
  watches,
} from "@/lib/monitoring/tables";
import { AppError } from "@/lib/platform/errors";
import { discardOpenPlan } from "@/lib/provisioning/runs/start-run";
import { allocations, deployments, purchases, reservations } from "@/lib/provisioning/tables";
import {
  batchJobs,
  hosts,
  jobSubmissions,
  jobWatches,
  loginKeys,
  newMemberRules,
  nodeUse,
  queueSamples,
  savings,
  workloads,
} from "@/lib/workloads/tables";
import { SAMPLE_DEPLOYMENTS } from "./deployments";

/** The sample lives in Sandbox accounts of its own, whose clocks can be turned back without disturbing anyone. */
export const addSampleFleet = operation({
  route: "POST /sample",
  summary: "Add the sample fleet",
  permission: "manageAccounts",
  input: NoInput,
  atomic: true,
  async run(ctx): Promise<void> {
    const { db, actor, jobs } = ctx;

    if ((await sampleAccounts(db, actor.teamId)).length > 0) throw new AppError("sampleExists");
    const ids = await addSandboxAccounts(ctx, (cloud) => `Sample (${CLOUD_PROFILES[cloud].title})`);
    await db.update(accounts).set({ sample: "building" }).where(inArray(accounts.id, ids));
    await jobs.enqueue(db, "samples", { teamId: actor.teamId });
  },
});

/** These alerts counted the sample's spend. Those that still hold without it are raised again. */
async function forgetBudgetAlerts({ db, actor: { teamId } }: Context, since: Date): Promise<void> {
  const forgotten = await db
    .delete(alerts)
    .where(
      and(
        eq(alerts.scope, teamId),
        alerts.sandbox,
        isNull(alerts.deploymentId),
        gte(sql`coalesce(${alerts.resolvedAt}, 'infinity')`, since.toISOString()),
      ),
    )
    .returning();
  await db
    .delete(notifications)
    .where(
      and(
        eq(notifications.teamId, teamId),
        notifications.sandbox,
        gte(notifications.createdAt, since),
        inArray(notifications.kind, uniq(forgotten.map(({ kind }) => kind))),
        sql`not ${notifications.params} ? 'name'`,
      ),
    );
}

async function deleteSample(ctx: Context): Promise<void> {
  const { db, actor } = ctx;
  const samples = await sampleAccounts(db, actor.teamId);
  if (samples.some(({ sample }) => sample === "building")) throw new AppError("sampleBuilding");
  if (samples.length === 0) return;
  const accountIds = samples.map(({ id }) => id);
  // Remove the accounts first, so that a collection or a new deployment has either ended or finds them gone.
  await db.update(accounts).set({ removedAt: new Date() }).where(inArray(accounts.id, accountIds));

  const own = await db
    .select()
    .from(deployments)
    .where(inArray(deployments.accountId, accountIds))
    .for("no key update");
  const kept = own.filter(
    ({ name, status, removedAt, protected: isProtected }) =>
      !removedAt &&
      status !== "destroyed" &&
      (isProtected || !SAMPLE_DEPLOYMENTS.some((sample) => sample.name === name)),
  );
  if (kept.length > 0)
    throw new AppError("sampleInUse", { params: { names: kept.map(({ name }) => name).join(", ") } });

  const ids = own.map(({ id }) => id);
  for (const id of ids) await discardOpenPlan(ctx, id);
  const billed = db
    .select({ id: billLines.resourceId })
    .from(billLines)
    .where(inArray(billLines.accountId, accountIds));
  await db
    .delete(allocations)
    .where(
      and(
        eq(allocations.teamId, actor.teamId),
        or(inArray(allocations.subject, [...ids, ...accountIds]), inArray(allocations.subject, billed)),
      ),
    );
  await forgetBudgetAlerts(ctx, min(samples.map(({ createdAt }) => createdAt)));
  for (const table of [billLines, spotPrices, spotStock, spotMarkets, watches, savings])
    await db.delete(table).where(inArray(table.accountId, accountIds));
  for (const table of [
    fleets,
    fleetSamples,
    dailyUsage,
    nodes,
    jobCharges,
    purchases,
    reservations,
    budgets,
    alerts,
    workloads,
    hosts,
    batchJobs,
    jobSubmissions,
    jobWatches,
    loginKeys,
    newMemberRules,
    nodeUse,
    queueSamples,
  ])
    await db.delete(table).where(inArray(table.deploymentId, ids));
  await db.delete(alerts).where(inArray(alerts.scope, accountIds));
  const subject = sql`coalesce(${notifications.params} ->> 'name', ${notifications.params} ->> 'account')`;
  for (const { name, createdAt, removedAt } of [...own, ...samples]) {
    const during = and(
      gte(notifications.createdAt, createdAt),
      lte(notifications.createdAt, removedAt ?? new Date()),
    );
    await db
      .delete(notifications)
      .where(and(eq(notifications.teamId, actor.teamId), notifications.sandbox, eq(subject, name), during));
  }
  await db
    .update(deployments)
    .set({ removedAt: new Date() })
    .where(and(inArray(deployments.id, ids), isNull(deployments.removedAt)));
  for (const { id, name } of samples) await audit(db, actor, "account.remove", id, { name });
}

/** Nothing in the sample is real, so nothing needs destroying. */
export const removeSampleFleet = operation({
  route: "DELETE /sample",
  summary: "Remove the sample fleet",
  permission: "manageAccounts",
  input: NoInput,
  async run(ctx): Promise<void> {
    await inTransaction(ctx, deleteSample);
    // Refresh after the commit, so that a report that was begun earlier cannot overwrite this one.
    await refreshReports(ctx.db, ctx.actor.teamId);
    await reviewBudgetAlerts(ctx, ctx.actor.teamId, new Date());
  },
});
