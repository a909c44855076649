import { addHours } from "date-fns";
import { eq } from "drizzle-orm";
import { range } from "es-toolkit";
import { expect, test } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { collect } from "@/lib/entry/worker/worker";
import { billLines, nodes } from "@/lib/monitoring/tables";
import { dayOf, shiftDay } from "@/lib/platform/calendar";
import { savings } from "@/lib/workloads/tables";
import { useClock } from "./support/clock";
import { actionsOf, problemOf, useSlipwayWithSandboxEngine } from "./support/slipway";

const setNow = useClock("2027-03-01T00:00Z");
const slipway = useSlipwayWithSandboxEngine();

async function teamIn(cloud = "alibaba") {
  const team = await slipway.newTeam();
  const { id: accountId } = await team.account(cloud);
  async function pass(hours, everyHours = hours) {
    for (let left = hours / everyHours || 1; left > 0; left--) {
      setNow(addHours(new Date(), everyHours));
      await collect(slipway.services, accountId);
    }
  }
  async function pool(name, values) {
    const [{ value: clusterId }] = await team.options("ackClusters");
    const where = { clusterId, keyName: "lab-key", instanceTypes: ["ecs.c7.2xlarge"] };
    return (await team.deploy("ack-node-pool", name, { ...where, ...values })).id;
  }
  const offers = (dismissed) => api.listSavings(team.ctx, { dismissed });
  const offer = async (kind) => (await offers()).find((one) => one.kind === kind);
  /** Plans an offer, which must show the amount that was offered. */
  async function plan({ savingId, monthly }) {
    const run = await team.settled(await api.planSaving(team.ctx, savingId));
    expect(Number(run.monthlyChange.amount)).toBe(-monthly);
    return run;
  }
  return { team, accountId, pass, pool, offers, offer, plan };
}

test("idle machines are offered after a day, can be dismissed, and show what the bills saved", async () => {
  const { team, pass, pool, offers, offer, plan } = await teamIn();
  const id = await pool("idle-pool", { desiredSize: 3 });
  await pass(0);
  await pass(18, 6);
  expect(await offers()).toEqual([]);
  await pass(72, 12);
  const idle = await offer("idle");
  expect(idle).toMatchObject({ deploymentId: id, action: "edit", evidence: { count: 3, nodes: 3 } });

  const dismiss = (by, dismissed) => api.setSavingDismissed(by.ctx, { savingId: idle.savingId, dismissed });
  expect((await problemOf(dismiss(await team.join("member"), true))).code).toBe("forbidden");
  await dismiss(team, true);
  await pass(6);
  expect([await offer("idle"), await offers(true)]).toMatchObject([
    undefined,
    [{ dismissedBy: "Test admin" }],
  ]);
  await dismiss(team, false);

  const run = await plan(await offer("idle"));
  expect((await team.succeed(run)).spec.desiredSize).toBe(0);
  expect(await offers()).toEqual([]);
  expect((await problemOf(api.planSaving(team.ctx, idle.savingId))).code).toBe("noAction");
  await pass(1);
  expect(await api.listTakenSavings(team.ctx)).toMatchObject([{ runId: run.id, realised: null }]);
  await pass(120, 24);
  const [{ offered, realised }] = await api.listTakenSavings(team.ctx);
  expect(realised.days).toBe(3);
  // The Sandbox bills 1.60 an hour for each machine, and nothing for the disks that the offer counts too.
  expect(realised.monthly / (3 * 1.6 * 730)).toBeCloseTo(1, 1);
  expect(Number(offered)).toBe(-run.monthlyChange.amount);
});

test("idle instances are offered for destruction, unless they are protected", async () => {
  const { team, pass, offer, plan } = await teamIn("volcengine");
  const { id } = await team.deploy("volcengine-ecs", "idle-box", { keyPairName: "lab-key" });
  await pass(48, 6);
  expect(await plan(await offer("idle"))).toMatchObject({ kind: "destroy" });
  await api.setProtection(team.ctx, { deploymentId: id, protect: true });
  await pass(6);
  expect(await offer("idle")).toMatchObject({ action: null, noAction: "protected" });
});

test("an instance's bill is not taken for its system volume's, and its offer goes once it is busy", async () => {
  const { team, accountId, pass, offer } = await teamIn("volcengine");
  const { id, price } = await team.deploy("volcengine-ecs", "idle-box", {
    keyPairName: "lab-key",
    volumes: undefined,
  });
  await pass(8 * 24, 24);
  const learnt = (await api.listPrices(team.ctx, accountId)).filter(({ source }) => source === "bill");
  expect(learnt.map(({ item }) => item)).toEqual(["ecs.g3i.xlarge"]);
  const { savingId, monthly } = await offer("idle");
  expect(monthly / price.totals[0].monthly).toBeLessThan(1.3);

  await team.ctx.db.update(nodes).set({ idleSince: null }).where(eq(nodes.deploymentId, id));
  expect(await offer("idle")).toBeUndefined();
  expect((await problemOf(api.planSaving(team.ctx, savingId))).code).toBe("noAction");
});

test("an unused disk and address are listed once they have been so for a day", async () => {
  const { team, accountId, pass, offers } = await teamIn();
  await api.listDiscoveries(team.ctx, { accountId, wait: 60 });
  await pass(0);
  expect(await offers()).toEqual([]);
  await pass(30, 6);
  const listed = await offers();
  expect(listed.map(({ evidence }) => evidence.what).sort()).toEqual(["address", "disk"]);
  expect(listed).toMatchObject(Array(2).fill({ kind: "unused", action: null, noAction: "notManaged" }));
});

test("a mostly empty pool is shrunk to what its pods ask for, after three whole days", async () => {
  const { pass, pool, offer, plan } = await teamIn();
  await pool("empty-pool", { desiredSize: 10 });
  await pool("full-pool", { desiredSize: 10 });
  await pass(48, 6);
  expect(await offer("empty")).toBeUndefined();
  await pass(60, 6);
  const empty = await offer("empty");
  expect(empty).toMatchObject({ name: "empty-pool", evidence: { nodes: 10 } });
  expect((empty.evidence.share * 10) / empty.evidence.size).toBeLessThanOrEqual(0.7);
  expect(actionsOf(await plan(empty))).toEqual({ "node-pool": "update" });
});

test.for([
  ["alibaba", "ack-node-pool"],
  ["volcengine", "volcengine-ecs"],
])(
  "steady on-demand nodes in %s are offered a subscription after two weeks",
  async ([cloud, blueprintId]) => {
    const { team, accountId, pass, pool, offer, plan } = await teamIn(cloud);
    const id =
      cloud === "alibaba"
        ? await pool("steady", {})
        : (await team.deploy(blueprintId, "steady", { keyPairName: "lab-key" })).id;
    await team.setRow(id, { expiresAt: null });
    // Volcengine publishes no price for a subscription.
    const price = { item: "ecs.g3i.xlarge", billing: "subscription", price: 300, currency: "CNY" };
    if (cloud === "volcengine") await api.setPrice(team.ctx, { accountId, ...price });
    await pass(13 * 24, 24 * 13);
    expect(await offer("subscription")).toBeUndefined();
    await pass(48);
    const steady = await offer("subscription");
    const run = await plan(steady);
    expect(Object.values(actionsOf(run))).not.toContain("replace");
    // The offer's risk says which of them renew by themselves.
    expect(Boolean((await team.succeed(run)).spec.autoRenew)).toBe(cloud === "alibaba");
  },
);

test("spot advice waits for two days of history, and says what it gives up, as its plan does", async () => {
  const { team, pass, pool, offer, plan } = await teamIn();
  const id = await pool("render", {
    ...{ desiredSize: 12, spotStrategy: "SpotAsPriceGo", multiAzPolicy: "COST_OPTIMIZED" },
    ...{ onDemandBaseCapacity: 8, compensateWithOnDemand: true },
  });
  await pass(0);
  await pass(42, 6);
  expect(await offer("advice")).toBeUndefined();
  await pass(24, 6);
  // Spot prices have stepped since the offer was found.
  await pass(5);
  const advice = await offer("advice");
  expect(advice.warnings).toContainEqual(expect.objectContaining({ code: "givesUpBase" }));
  const run = await plan(advice);
  expect(run.plan.notes.warnings).toEqual(expect.arrayContaining(advice.warnings));

  await team.succeed(await team.planEdit(id, { desiredSize: 11 }));
  expect(await offer("advice")).toBeUndefined();
});

test("a plan that raises the highest spot limit says so, and one that lowers it does not", async () => {
  const { team, pool } = await teamIn();
  const limit = (priceLimit) => ({ spotPriceLimits: [{ instanceType: "ecs.c7.2xlarge", priceLimit }] });
  const id = await pool("render", { spotStrategy: "SpotWithPriceLimit", ...limit(1) });
  const raises = async (to) =>
    (await team.planEdit(id, limit(to))).plan.notes.warnings.filter(({ code }) => code === "raisesLimit");
  expect(await raises(1.5)).toMatchObject([{ params: { before: 1, after: 1.5 } }]);
  expect(await raises(0.9)).toEqual([]);
});

test("savings are ranked at the team's exchange rates, and apart without them", async () => {
  const { team, accountId, offers } = await teamIn();
  const since = addHours(new Date(), -48);
  const row = {
    teamId: team.actor.teamId,
    accountId,
    kind: "unused",
    evidence: {},
    warnings: [],
    since,
    quotedAt: since,
  };
  const amounts = { a: ["800", "CNY"], b: ["100", "USD"], c: ["300", "CNY"], d: [null, null] };
  for (const [name, [monthly, currency]] of Object.entries(amounts))
    await team.ctx.db.insert(savings).values({ ...row, name, subject: name, monthly, currency });
  const order = async () => (await offers()).map(({ name }) => name).join("");
  expect(await order()).toBe("acbd");
  await api.saveExchangeRate(team.ctx, { currency: "USD", into: "CNY", since: "2026-01-01", rate: 7 });
  expect(await order()).toBe("abcd");
});

test("an unused resource counts as saved only once its bills have ended", async () => {
  const { team, accountId, pass, pool } = await teamIn();
  await pool("any", {});
  await pass(0);
  const [takenAt, { teamId }] = [addHours(new Date(), 4 * 24), team.actor];
  await pass(9 * 24, 3 * 24);
  const shared = { teamId, accountId, currency: "CNY" };
  for (const [name, days] of [
    ["deleted", range(-3, 0)],
    ["attached", range(-3, 4)],
  ]) {
    const offer = { kind: "unused", name, subject: name, evidence: {}, warnings: [], quotedAt: takenAt };
    await team.ctx.db.insert(savings).values({ ...shared, ...offer, takenAt });
    const line = {
      ...shared,
      resourceId: name,
      name,
      product: "disk",
      amount: "2.4",
      sandbox: true,
      oneOff: false,
      tags: {},
    };
    await team.ctx.db
      .insert(billLines)
      .values(days.map((day) => ({ ...line, day: shiftDay(dayOf(takenAt), day) })));
  }
  expect(await api.listTakenSavings(team.ctx)).toMatchObject([
    { name: "deleted", realised: { monthly: "73.00" } },
  ]);
});
