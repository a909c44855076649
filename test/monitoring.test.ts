import { addMinutes } from "date-fns";
import { and, eq, gte } from "drizzle-orm";
import { range, sumBy, uniq } from "es-toolkit";
import { expect, test } from "vitest";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { teamAccount } from "@/lib/identity/accounts/access";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import { listAlerts } from "@/lib/monitoring/alerts/list-alerts";
import { reviewBudgetAlerts } from "@/lib/monitoring/budgets/budget-alerts";
import { saveBudget } from "@/lib/monitoring/budgets/budgets";
import { collectAccount } from "@/lib/monitoring/collection/collect-account";
import { storeBill } from "@/lib/monitoring/collection/collect-bills";
import { listFreshness } from "@/lib/monitoring/collection/freshness";
import { getCosts } from "@/lib/monitoring/costs/get-costs";
import { getAdvice } from "@/lib/monitoring/spot/get-advice";
import { getFleet } from "@/lib/monitoring/spot/get-fleet";
import { getMarket } from "@/lib/monitoring/spot/get-market";
import {
  alerts,
  billDays,
  billLines,
  dailyUsage,
  fleets,
  fleetSamples,
  nodes,
  spotMarkets,
  spotPrices,
  spotStock,
  watches,
} from "@/lib/monitoring/tables";
import { dayOf, shiftDay, startOf } from "@/lib/platform/calendar";
import { isLeftOpen } from "@/lib/platform/issues";
import { total } from "@/lib/platform/money";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { getStartingPoint } from "@/lib/provisioning/deployments/starting-point";
import { claims } from "@/lib/provisioning/tables";
import { chargesOn } from "@/lib/sandbox/fleet/charges";
import { LIVES } from "./support/lives";
import { actionsOf, problemOf, useSlipwayWithSandboxEngine } from "./support/slipway";

const slipway = useSlipwayWithSandboxEngine();
const TYPE = "ecs.c7.2xlarge";

/** A team whose Sandbox account has stood still since ten days ago, and moves when told to. */
async function inThePast(cloud) {
  const team = await slipway.newTeam();
  const tenant = await team.tenant(cloud);
  const { id: accountId } = await team.account(cloud);
  tenant.clock = startOf(shiftDay(dayOf(new Date()), -10));
  async function collectAfter(minutes) {
    tenant.clock = addMinutes(tenant.clock, minutes);
    await collectAccount(slipway.services, accountId);
  }
  const shock = (instanceType, kind) =>
    void team.ctx.clouds.sandbox.shock({ accessKeyId: tenant.id }, instanceType, kind);
  const open = async () => (await listAlerts(team.ctx, {})).data.map(({ kind }) => kind).sort();
  return { team, tenant, accountId, collectAfter, shock, open };
}

test.concurrent("a node pool is followed through a spike, a silence and its bills", async () => {
  const { team, tenant, accountId, collectAfter, shock, open } = await inThePast("alibaba");
  const { ctx } = team;
  const { id } = await team.deploy("ack-node-pool", "idle-pool", {
    ...{
      clusterId: (await team.options("ackClusters"))[0].value,
      keyName: "lab-key",
      desiredSize: 120,
      instanceTypes: [TYPE],
    },
    ...{ spotStrategy: "SpotWithPriceLimit", spotPriceLimits: [{ instanceType: TYPE, priceLimit: "1" }] },
    ...{ multiAzPolicy: "COST_OPTIMIZED", onDemandBaseCapacity: 2, compensateWithOnDemand: true },
  });
  const fleet = () => getFleet(ctx, { deploymentId: id, days: 30 });
  await collectAfter(1);
  expect(await fleet()).toMatchObject({
    wanted: 120,
    running: 120,
    spot: 118,
    fallbacks: 0,
    unpriced: 0,
    rates: [{ currency: "CNY" }],
  });

  const everything = () =>
    Promise.all(
      [
        billLines,
        claims,
        fleets,
        fleetSamples,
        dailyUsage,
        nodes,
        spotMarkets,
        spotPrices,
        spotStock,
        alerts,
      ].map(async (table) =>
        (await ctx.db.select().from(table))
          .map((row) => JSON.stringify(row))
          .filter((row) => row.includes(id) || row.includes(accountId))
          .sort(),
      ),
    );
  async function collectTwiceAfter(minutes) {
    await collectAfter(minutes);
    const once = await everything();
    await ctx.db
      .delete(billDays)
      .where(and(eq(billDays.accountId, accountId), gte(billDays.day, shiftDay(dayOf(tenant.now), -3))));
    await collectAfter(0);
    expect(await everything()).toEqual(once);
  }

  tenant.clock = addMinutes(tenant.clock, 5);
  shock(TYPE, "priceSpike");
  await collectTwiceAfter(1);
  const spiked = await fleet();
  expect(spiked).toMatchObject({ running: 120, spot: 0, fallbacks: 118, rates: [{ hourly: "192" }] });
  const counted = (kind) =>
    sumBy(
      spiked.events.filter((event) => event.kind === kind),
      ({ nodes }) => nodes.length,
    );
  expect([counted("interrupted"), counted("fallback"), counted("launched")]).toEqual([118, 118, 120]);
  expect(await open()).toEqual(["priceNearLimit"]);

  // An account that stops answering resolves nothing, and says so.
  await team.fault("silent");
  await collectAfter(61);
  expect(await open()).toEqual(["priceNearLimit", "stuckOnDemand"]);
  expect((await listFreshness(ctx)).find(({ kind }) => kind === "fleet").problem.params.code).toBe(
    "ServiceUnavailable",
  );
  await team.fault(undefined);
  await collectAfter(200);
  expect(await open()).toEqual(["idleNodes"]);
  expect((await listAlerts(ctx, { resolved: true })).data.map(({ kind }) => kind).sort()).toEqual([
    "priceNearLimit",
    "stuckOnDemand",
  ]);

  // The first day's bill comes late, and is corrected later still.
  const day = dayOf(tenant.now);
  const billed = async () => Number((await getCosts(ctx, { from: day, to: day, deploymentId: id })).billed);
  await collectAfter(20 * 60);
  expect(await billed()).toBe(0);
  await collectTwiceAfter(8 * 60);
  const first = await billed();
  const { groups } = await getCosts(ctx, { from: day, to: day });
  expect(groups.map(({ label }) => label)).toEqual(["idle-pool", null]);
  expect(Number(groups[0].estimate) / first).toBeGreaterThan(0.7);
  expect(Number(groups[0].estimate) / first).toBeLessThan(1.5);
  await collectAfter(50 * 60);
  expect(await billed()).toBeLessThan(first);
  expect((await getCosts(ctx, { from: day, to: day })).billed).toBe(
    total(chargesOn(tenant, day).map(({ amount }) => amount)),
  );

  const advice = await getAdvice(ctx, { deploymentId: id, tolerance: "0,5 %" });
  expect(advice.asked).toMatchObject({ cpu: 8, nodes: 120, tolerance: 0.5 });
  const [advised, own, onDemand] = advice.rows;
  expect([advised.worstLoss, own.worstLoss, onDemand.worstLoss]).toEqual([0, 118, 0]);
  expect(advised.cost).toBeLessThan(onDemand.cost / 2);
  expect(actionsOf(await team.settled(await planDeployment(ctx, advice.change)))).toEqual({
    "node-pool": "update",
  });

  const other = (await slipway.newTeam()).ctx;
  for (const call of [
    getFleet(other, { deploymentId: id }),
    getAdvice(other, { deploymentId: id }),
    getMarket(other, { accountId, region: "cn-hangzhou" }),
    saveBudget(other, { deploymentId: id, currency: "CNY", amount: 1 }),
  ].map(problemOf)) {
    expect((await call).code).toBe("notFound");
  }
  expect((await getCosts(other, { from: day, to: day, deploymentId: id })).groups).toEqual([]);
});

test.concurrent(
  "a reclaimed Volcengine instance leaves its fleet below target, and an Elastigroup replaces what it lost",
  async () => {
    const volcengine = await inThePast("volcengine");
    const values = {
      keyPairName: "lab-key",
      spotStrategy: "SpotAsPriceGo",
      publicAddress: "none",
      volumes: undefined,
    };
    const instances = await volcengine.team.deploy("volcengine-ecs", "batch", values);
    await volcengine.collectAfter(1);
    volcengine.shock("ecs.g3i.xlarge", "soldOut");
    await volcengine.collectAfter(5);
    expect(await volcengine.open()).toEqual([]);
    await volcengine.collectAfter(10);
    expect(await volcengine.open()).toEqual(["belowTarget"]);
    expect(
      (await getFleet(volcengine.team.ctx, { deploymentId: instances.id })).events.map(({ kind }) => kind),
    ).toEqual(["interrupted", "launched"]);

    const { team, collectAfter, shock, tenant } = await inThePast("spot");
    const { id } = await team.deploy("elastigroup-aws", "render", {
      ...LIVES["elastigroup-aws"].values,
      desiredCapacity: 6,
    });
    await collectAfter(1);
    tenant.clock = addMinutes(tenant.clock, 5);
    shock("m5.xlarge", "soldOut");
    await collectAfter(90);
    const { events, activity, ...fleet } = await getFleet(team.ctx, { deploymentId: id });
    expect(fleet).toMatchObject({
      wanted: 6,
      running: 6,
      unpriced: 0,
      rates: [{ hourly: expect.any(String) }],
    });
    expect(uniq(events.map(({ kind }) => kind))).toEqual(["replaced", "lost", "launched"]);
    expect(activity).toHaveLength(2);

    // Spot no longer bills a deleted group, but what it cost stays.
    const day = dayOf(tenant.now);
    const { billed } = await getCosts(team.ctx, { from: day, to: day, deploymentId: id });
    expect(Number(billed)).toBeGreaterThan(0);
    await team.succeed(await team.planDestroy(id));
    await collectAfter(120);
    expect((await getCosts(team.ctx, { from: day, to: day })).billed).toBe(billed);
    expect(await getFleet(team.ctx, { deploymentId: id })).toMatchObject({ wanted: 0, running: 0 });
  },
);

test("budget alerts fire once and resolve", async () => {
  const team = await slipway.newTeam();
  const { ctx } = team;
  const account = await teamAccount(ctx.db, ctx.actor.teamId, (await team.account()).id);
  const bill = (day, amount) =>
    storeBill({ db: ctx.db, account, monitor: {}, at: new Date() }, `2026-06-${day}`, [
      { resourceId: "r", name: "", product: "ecs", currency: "CNY", amount, oneOff: false, tags: {} },
    ]);
  async function openOn(day) {
    await reviewBudgetAlerts(ctx, ctx.actor.teamId, new Date(`2026-${day}T04:00Z`));
    return (await listAlerts(ctx, {})).data.map(({ kind }) => kind).sort();
  }
  expect((await problemOf(saveBudget(team.as("operator"), {}))).code).toBe("forbidden");
  await saveBudget(ctx, { currency: "cny", sandbox: true, amount: "1000" });
  await saveBudget(ctx, { currency: "CNY", sandbox: false, amount: "1" });
  for (const day of range(10, 16)) await bill(day, "10");
  expect(await openOn("06-17")).toEqual([]);
  await bill(16, "100");
  expect(await openOn("06-18")).toEqual(["budgetForecast", "suddenRise"]);
  await bill(17, "700");
  expect(await openOn("06-18")).toEqual(["budgetForecast", "budgetNear", "suddenRise"]);
  await bill(17, "900");
  expect(await openOn("06-18")).toEqual(["budgetSpent", "suddenRise"]);
  expect(await openOn("07-01")).toEqual([]);
  expect((await listAlerts(ctx, { resolved: true })).data).toHaveLength(4);
});

test.each(["ack-node-pool", "ehpc-cluster-v2"])("advice fills a valid %s wizard", async (blueprintId) => {
  const {
    team: { ctx },
    ...team
  } = await inThePast("alibaba");
  const request = {
    blueprintId,
    accountId: team.accountId,
    region: "cn-hangzhou",
    cpu: "８",
    memory: "16",
    nodes: "12",
  };
  const { unwatched, rows } = await getAdvice(ctx, request);
  expect(rows).toEqual([]);
  await ctx.db
    .insert(watches)
    .values(unwatched.slice(0, 2).map((instanceType) => ({ ...request, instanceType })));
  await team.collectAfter(0);
  const { link } = await getAdvice(ctx, request);
  const { spec } = await getStartingPoint(ctx, { blueprintId, advice: JSON.stringify(link) });
  const blueprint = await loadBlueprint(blueprintId);
  const { values, issues } = blueprint.read(spec);
  expect(issues.filter((issue) => !isLeftOpen(issue))).toEqual([]);
  const catalog = catalogFor(
    ctx,
    await teamAccount(ctx.db, ctx.actor.teamId, team.accountId),
    request.region,
  );
  const { choice, nodes } = await blueprint.advisable.choiceOf(values, catalog);
  expect({ ...choice, nodes, zones: choice.zones.toSorted() }).toEqual({
    ...link.choice,
    nodes: 12,
    zones: link.choice.zones.toSorted(),
    noFallback: false,
  });
});
