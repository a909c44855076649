import { startOfHour, subHours } from "date-fns";
import { inArray } from "drizzle-orm";
import { range } from "es-toolkit";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { accessTo } from "@/lib/identity/accounts/access";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import { sampleAccounts } from "@/lib/identity/accounts/store";
import type { Context, Services } from "@/lib/identity/core/context";
import type { Actor } from "@/lib/identity/core/roles";
import { type Account, accounts } from "@/lib/identity/tables";
import { reviewBudgets } from "@/lib/monitoring/budgets/budget-alerts";
import { saveBudget } from "@/lib/monitoring/budgets/budgets";
import { collectAccount } from "@/lib/monitoring/collection/collect-account";
import { reviewSavings } from "@/lib/monitoring/spot/savings";
import { found } from "@/lib/platform/errors";
import { planFromPreset } from "@/lib/provisioning/deployments/plan-from-preset";
import { confirmRun } from "@/lib/provisioning/runs/confirm-run";
import { untilIdle } from "@/lib/provisioning/runs/follow-run";
import { teamRun } from "@/lib/provisioning/store/runs";
import { collectWorkloads } from "@/lib/workloads/collection/collect-workload";
import { SAMPLE_DEPLOYMENTS } from "./deployments";

/** Hours before now at which the sample is visited: about daily at first, then every six hours. */
const VISITS = [...range(35 * 24, 4 * 24, -27), ...range(4 * 24, 0, -6)];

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
  if (!steady) await ctx.clouds.sandbox.enableStockouts(accessTo(ctx.vault, account).credentials);
  if (budget) await saveBudget(ctx, { deploymentId, currency: "CNY", monthly: budget });
}

/** Deploys the sample five weeks ago, and lets the ordinary collectors watch it until today. */
export async function buildSample(services: Services, requester: Omit<Actor, "role">): Promise<void> {
  const { db, clouds, vault } = services;
  const ctx: Context = { ...services, actor: { ...requester, role: "admin" } };
  const samples = (await sampleAccounts(db, requester.teamId)).filter(({ sample }) => sample === "building");
  if (samples.length === 0) return;
  const keys = samples.map((account) => accessTo(vault, account).credentials);
  const today = startOfHour(new Date());
  const setClocks = (hoursAgo?: number): Promise<unknown> =>
    Promise.all(
      keys.map((key) => clouds.sandbox.setClock(key, hoursAgo ? subHours(today, hoursAgo) : undefined)),
    );
  const collect = (bills: boolean): Promise<unknown> =>
    Promise.all(
      samples.map(({ id }) =>
        collectAccount(services, id, { bills }).then(() => collectWorkloads(services, id)),
      ),
    );

  let sample: Account["sample"] = "failed";
  try {
    await setClocks(VISITS[0]);
    await Promise.all(SAMPLE_DEPLOYMENTS.map((deployment) => deploy(ctx, samples, deployment)));
    for (const hoursAgo of VISITS) {
      await setClocks(hoursAgo);
      await collect(false);
    }
    await setClocks();
    await collect(true);
    await reviewBudgets(services, requester.teamId);
    for (const { id } of samples) await reviewSavings(services, id);
    sample = "ready";
  } finally {
    await setClocks();
    await db
      .update(accounts)
      .set({ sample })
      .where(
        inArray(
          accounts.id,
          samples.map(({ id }) => id),
        ),
      );
  }
}
