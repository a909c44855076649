import { startOfHour, subHours } from "date-fns";
import { and, eq, inArray } from "drizzle-orm";
import { range } from "es-toolkit";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { accessTo } from "@/lib/identity/accounts/access";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import { sampleAccounts } from "@/lib/identity/accounts/store";
import type { Context, Services } from "@/lib/identity/core/context";
import { type Account, accounts, auditEntries } from "@/lib/identity/tables";
import { reviewBudgets } from "@/lib/monitoring/budgets/budget-alerts";
import { saveBudget } from "@/lib/monitoring/budgets/budgets";
import { collectAccount } from "@/lib/monitoring/collection/collect-account";
import { dayOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { isUnleased } from "@/lib/platform/db/leases";
import { rowWhere } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import { planFromPreset } from "@/lib/provisioning/deployments/plan-from-preset";
import { confirmRun } from "@/lib/provisioning/runs/confirm-run";
import { untilIdle } from "@/lib/provisioning/runs/follow-run";
import { teamRun } from "@/lib/provisioning/store/runs";
import { deployments } from "@/lib/provisioning/tables";
import { collectWorkloads } from "@/lib/workloads/collection/collect-workload";
import { reviewSavings } from "@/lib/workloads/savings/review-savings";
import { SAMPLE_DEPLOYMENTS } from "./deployments";

const HISTORY_HOURS = 35 * 24;
/** The sample is collected this many hours before now: about daily at first, then every six hours. */
const COLLECTION_HOURS_AGO = [...range(HISTORY_HOURS, 4 * 24, -27), ...range(4 * 24, 0, -6)];

async function deploy(
  ctx: Context,
  samples: Account[],
  { name, blueprintId, preset, values, budget, steady }: (typeof SAMPLE_DEPLOYMENTS)[number],
): Promise<void> {
  const blueprint = await loadBlueprint(blueprintId);
  const account = found(samples.find(({ cloud }) => cloud === blueprint.cloud));
  const region = blueprint.regions?.[0] ?? CLOUD_PROFILES[account.cloud].defaultRegion(account.details);
  const source = blueprint.advisable?.parent;
  const parent = source && {
    [source.field]: (await catalogFor(ctx, account, region).list({ list: source.list }))[0]?.value,
  };
  const { runId, deploymentId } = await planFromPreset(ctx, {
    blueprintId,
    accountId: account.id,
    region,
    name,
    preset,
    spec: { ...parent, ...values },
  });
  await untilIdle(ctx, runId);
  await confirmRun(ctx, { runId });
  await untilIdle(ctx, runId);
  const { status } = await teamRun(ctx, runId);
  if (status !== "succeeded") throw new Error(`The run of ${name} ended as ${status}`);
  if (!steady) await ctx.clouds.sandbox.simulateActivity(accessTo(ctx.vault, account).credentials);
  if (budget) await saveBudget(ctx, { deploymentId, currency: "CNY", amount: budget });
}

async function addedBy(db: Db, teamId: string, accountIds: string[]): Promise<string> {
  const entry = await rowWhere(
    db,
    auditEntries,
    eq(auditEntries.teamId, teamId),
    eq(auditEntries.action, "account.add"),
    inArray(auditEntries.targetId, accountIds),
  );
  return found(entry?.userId ?? undefined);
}

/** Deploys the sample five weeks ago, and lets the ordinary collectors watch it until today. */
async function build(services: Services, teamId: string): Promise<void> {
  const { db, clouds, vault } = services;
  const samples = (await sampleAccounts(db, teamId)).filter(({ sample }) => sample === "building");
  if (samples.length === 0) return;
  const ids = samples.map(({ id }) => id);
  const keys = samples.map((account) => accessTo(vault, account).credentials);
  const today = startOfHour(new Date());
  const setClocks = (hoursAgo?: number): Promise<unknown> =>
    Promise.all(
      keys.map((key) => clouds.sandbox.setClock(key, hoursAgo ? subHours(today, hoursAgo) : undefined)),
    );
  const billsFrom = dayOf(subHours(today, HISTORY_HOURS));
  const collect = (bills: boolean): Promise<unknown> =>
    Promise.all(
      samples.map(({ id }) =>
        collectAccount(services, id, { bills, billsFrom }).then(() => collectWorkloads(services, id)),
      ),
    );

  let sample: Account["sample"] = "failed";
  try {
    // A build whose worker died cannot be resumed, so it is marked as failed.
    if (await db.$count(deployments, inArray(deployments.accountId, ids))) return;
    const ctx: Context = {
      ...services,
      actor: { teamId, userId: await addedBy(db, teamId, ids), role: "admin" },
    };
    await setClocks(COLLECTION_HOURS_AGO[0]);
    await Promise.all(SAMPLE_DEPLOYMENTS.map((deployment) => deploy(ctx, samples, deployment)));
    for (const hoursAgo of COLLECTION_HOURS_AGO) {
      await setClocks(hoursAgo);
      await collect(false);
    }
    await setClocks();
    await collect(true);
    await reviewBudgets(services, teamId);
    for (const { id } of samples) await reviewSavings(services, id);
    sample = "ready";
  } finally {
    await setClocks();
    await db.update(accounts).set({ sample }).where(inArray(accounts.id, ids));
  }
}

export async function buildSample(services: Services, teamId: string): Promise<void> {
  await services.leases.hold("sample", teamId, () => build(services, teamId));
}

export async function queueOpenSamples({ db, jobs }: Services): Promise<void> {
  const open = await db
    .selectDistinct({ teamId: accounts.teamId })
    .from(accounts)
    .where(and(eq(accounts.sample, "building"), isUnleased("sample", accounts.teamId)));
  for (const payload of open) await jobs.enqueue(db, "samples", payload);
}
