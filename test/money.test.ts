import { addHours } from "date-fns";
import { expect, test } from "vitest";
import { monthlyChange } from "@/lib/blueprints/quote-price";
import * as api from "@/lib/entry/api/operations";
import { dayOf, shiftDay, startOf } from "@/lib/platform/calendar";
import { useSlipwayWithSandboxEngine } from "./support/slipway";

const slipway = useSlipwayWithSandboxEngine();
const monthly = (price) => Number(price?.totals[0]?.monthly ?? 0);
const instances = { keyPairName: "lab-key", instanceCount: 2, publicAddress: "none", spotStrategy: "NoSpot" };

test.concurrent("a group whose nodes are priced in two currencies burns each in its own", async () => {
  const team = await slipway.newTeam();
  const start = addHours(startOf(shiftDay(dayOf(new Date()), -1)), 1);
  await team.setClock(start, "spot");
  const { id, account } = await team.deploy("elastigroup-gcp", "mixed", {
    desiredCapacity: 2,
    ondemandCount: 1,
    preemptiblePercentage: undefined,
    shareBy: "count",
  });
  await team.collect("spot");
  const fleetOf = () => api.getFleet(team.ctx, { deploymentId: id });
  const prices = { onDemand: { price: 7, currency: "CNY" }, spot: { price: 1, currency: "USD" } };
  for (const { instanceType: item, billing } of (await fleetOf()).nodes)
    await api.setPrice(team.ctx, { accountId: account.id, item, billing, ...prices[billing] });
  await team.collect("spot");
  await team.setClock(addHours(start, 2), "spot");
  await team.collect("spot");

  const burn = (await api.getOverview(team.ctx)).purses.map(
    ({ currency, hourly }) => `${hourly} ${currency}`,
  );
  expect(burn).toEqual(["7 CNY", "1 USD"]);
  expect(await fleetOf()).toMatchObject({
    rates: [
      { currency: "CNY", hourly: "7" },
      { currency: "USD", hourly: "1" },
    ],
  });
  const day = dayOf(start);
  for (const [currency, estimate] of [
    ["CNY", "14"],
    ["USD", "2"],
  ])
    expect(
      (await api.getCosts(team.ctx, { from: day, to: day, purse: { currency, sandbox: true } })).days,
    ).toMatchObject([{ estimate }]);
});

test.concurrent("a retry is priced against what the stopped run has made", async () => {
  const team = await slipway.newTeam();
  const run = await team.plan("ehpc-cluster-v2", "lab", { keyPairName: "lab-key" });
  await team.fault("slow");
  await team.confirm(run);
  await team.events(run.id, {
    until: ({ resource, state }) => resource?.name === "cluster" && state === "started",
  });
  await api.cancelRun(team.ctx, run.id);
  await team.settled({ runId: run.id });

  const { priceBefore, priceAfter } = await team.settled(await api.retryRun(team.ctx, run.id));
  const queue = priceAfter.lines.find(({ label }) => label === "queue");
  expect(monthlyChange(priceBefore, priceAfter).amount).toBe(queue.amounts.monthly);
});

test.concurrent("volumes that a destroy keeps stay in the price", async () => {
  const team = await slipway.newTeam();
  const volumes = [{ name: "data", volumeType: "ESSD_PL0", size: 300 }];
  const { id, price } = await team.deploy("volcengine-ecs", "render", { ...instances, volumes });
  const kept = Number(price.lines.find(({ quantity }) => quantity === 600).amounts.monthly);
  expect(kept).toBeGreaterThan(0);

  const keeping = await team.planDestroy(id, true);
  expect(monthly(keeping.priceAfter)).toBe(kept);
  expect(monthly((await team.succeed(keeping)).price)).toBe(kept);
  expect(monthly((await team.planEdit(id)).priceBefore)).toBe(kept);
  const last = await team.planDestroy(id);
  expect([monthly(last.priceBefore), last.priceAfter.lines]).toEqual([kept, []]);
  expect((await team.succeed(last)).price).toBeNull();
});

test.concurrent("a stopped instance leaves the price, and its disks stay", async () => {
  const team = await slipway.newTeam();
  const { id: deploymentId, price } = await team.deploy("volcengine-ecs", "render", instances);
  const [{ id: nodeId }] = await team.nodes(deploymentId);
  const listed = async (filters) =>
    (await api.listDeployments(team.ctx, filters)).data.map((item) => monthly(item.price));
  async function power(action) {
    await api.powerNode(team.ctx, { deploymentId, nodeId, action });
    await team.taskUntil(deploymentId);
    await team.nodes(deploymentId);
  }
  const less = monthly(price) - Number(price.lines[0].amounts.monthly) / 2;

  await power("stop");
  expect(await listed({ maxCost: Math.ceil(less) })).toEqual([expect.closeTo(less)]);
  expect((await team.deployment(deploymentId)).price.lines[0]).toMatchObject({ quantity: 1, stopped: 1 });
  const growing = await team.planEdit(deploymentId, { instanceCount: 3 });
  expect([monthly(growing.priceBefore), growing.priceAfter.lines[0].quantity]).toEqual([
    expect.closeTo(less),
    2,
  ]);
  const destroy = await team.planDestroy(deploymentId);
  expect(monthly(destroy.priceBefore)).toBeCloseTo(less);
  await api.cancelRun(team.ctx, destroy.id);
  await power("start");
  expect(await listed({})).toEqual([monthly(price)]);
});
