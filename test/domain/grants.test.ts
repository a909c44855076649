import { addDays, addHours } from "date-fns";
import { expect, test } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { billDays, billLines } from "@/lib/monitoring/tables";
import { dayOf, monthOf, shiftDay } from "@/lib/platform/calendar";
import { total } from "@/lib/platform/money";
import { runScaleBacks } from "@/lib/provisioning/lifecycle/scale-back";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
const today = dayOf(new Date());
const purse = { currency: "CNY", sandbox: true };

async function grant(amount) {
  const admin = await slipway.newTeam();
  const member = await admin.join("member");
  const { id: costCentreId } = await api.saveCostCentre(admin.ctx, {
    name: "Grant",
    memberIds: [member.actor.userId],
  });
  await api.saveBudget(admin.ctx, {
    ...purse,
    costCentreId,
    amount,
    firstDay: shiftDay(today, -30),
    lastDay: shiftDay(today, 300),
    blocks: true,
  });
  const proposal = await member.proposal("ehpc-cluster-v2", { keyPairName: "lab-key" });
  const plan = async (name, expiresInDays) =>
    member.settled(await api.planDeployment(member.ctx, { ...proposal, name, expiresInDays }));
  return { admin, member, costCentreId, proposal, plan };
}

async function bill(team, lines) {
  const common = {
    ...purse,
    teamId: team.actor.teamId,
    accountId: (await team.account()).id,
    product: "ecs",
    name: "",
    oneOff: false,
    tags: {},
  };
  await team.ctx.db.insert(billLines).values(lines.map((line) => ({ ...common, ...line })));
}

// The small cluster costs 2.126 an hour, which is 510.24 in ten days.
test("a plan is held against what is spent and committed, and two cannot both take the last of it", async () => {
  const { admin, member, costCentreId, plan } = await grant(1000);
  await bill(admin, [{ day: shiftDay(today, -5), resourceId: "old", amount: "100" }]);
  await api.assignSpend(admin.ctx, {
    resourceId: "old",
    shares: [{ costCentreId }],
    since: shiftDay(today, -9),
  });

  expect((await problemOf(plan("forever"))).issues).toMatchObject([
    { code: "overBudget", params: { left: 900 } },
  ]);
  const runs = [await plan("first", 10), await plan("second", 10)];
  const [{ spent, needed, left, leftAtFullScale }] = runs[0].clearance.budgets;
  expect([spent, Math.round(needed), Math.round(left)]).toEqual(["100.00", 510, 390]);
  expect(Number(leftAtFullScale)).toBeLessThan(0);

  const outcomes = await Promise.allSettled(runs.map((run) => member.confirm(run)));
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
  expect(outcomes[1].reason.problem.issues[0].params.left).toBeCloseTo(389.76, 0);

  const { id: deploymentId } = (await member.settled({ runId: runs[0].id })).deployment;
  await api.extendExpiry(member.ctx, deploymentId);
  for (const work of [
    () => api.extendExpiry(member.ctx, deploymentId),
    () => api.setProtection(member.ctx, { deploymentId, protect: true }),
  ])
    expect((await problemOf(work())).issues).toMatchObject([{ code: "overBudget" }]);
});

test("a monthly budget counts the first whole month, and a person's only what they own", async () => {
  const admin = await slipway.newTeam();
  const member = await admin.join("member");
  await api.savePolicy(admin.ctx, { budget: { effect: "block" } });
  await api.saveBudget(admin.ctx, { ...purse, userId: member.actor.userId, amount: 1400 });
  await admin.deploy("ehpc-cluster-v2", "theirs", { keyPairName: "lab-key" });
  expect(
    (await problemOf(member.plan("ehpc-cluster-v2", "mine", { keyPairName: "lab-key" }))).issues,
  ).toMatchObject([{ code: "overBudget", params: { left: 1400 } }]);
});

test("cost centres are dated and split by percentage, and add up to the bill with the unassigned rest", async () => {
  const admin = await slipway.newTeam();
  const { id: deploymentId } = await admin.deploy("elastigroup-gcp", "lab");
  const [{ id: one }, { id: other }] = [
    await api.saveCostCentre(admin.ctx, { name: "One" }),
    await api.saveCostCentre(admin.ctx, { name: "Other" }),
  ];
  const [early, late] = [`${monthOf(shiftDay(today, -40))}-02`, `${monthOf(shiftDay(today, -40))}-20`];
  await bill(
    admin,
    [early, late].flatMap((day) => [
      { day, deploymentId, resourceId: "i-1", amount: "100.01" },
      { day, resourceId: "stray", amount: "7" },
    ]),
  );
  await api.assignSpend(admin.ctx, { deploymentId, shares: [{ costCentreId: one }], since: early });
  await api.assignSpend(admin.ctx, {
    deploymentId,
    shares: [
      { costCentreId: one, percent: "33,3 %" },
      { costCentreId: other, percent: 60 },
    ],
    since: late,
  });
  await api.assignSpend(admin.ctx, {
    accountId: (await admin.account()).id,
    shares: [{ costCentreId: other }],
    since: late,
  });
  // From today on, which leaves that month alone.
  await api.assignSpend(admin.ctx, { deploymentId, shares: [] });
  await api.transferDeployment(admin.ctx, {
    deploymentId,
    ownerId: (await admin.join("member")).actor.userId,
  });

  const rowsBy = async (by) =>
    (await api.getShowback(admin.ctx, { month: monthOf(early), by })).rows.map(({ label, billed }) => [
      label,
      billed,
    ]);
  const rows = await rowsBy("costCentre");
  expect(rows).toEqual([
    ["One", "133.31333"],
    ["Other", "60.006"],
    ["Other", "7"],
    [null, "7"],
    [null, "6.70067"],
  ]);
  expect(total(rows.map(([, billed]) => billed))).toBe("214.02");
  expect((await rowsBy("owner"))[0]).toEqual(["Test admin", "200.02"]);
  expect(await admin.runs(deploymentId)).toHaveLength(1);
});

test("costs say by how much they rose, because of what and after which run", async () => {
  const { admin, member, plan } = await grant(9000);
  const { id: deploymentId, price } = await member.succeed(await plan("lab", 1));
  await bill(admin, [
    { day: shiftDay(today, -10), resourceId: "nas", product: "nas", amount: "5", deploymentId },
    { day: today, resourceId: "i-1", amount: "50", deploymentId },
  ]);
  expect(
    await api.getCosts(admin.ctx, { from: shiftDay(today, -6), to: today, by: "product", deploymentId }),
  ).toMatchObject({
    billed: "50",
    before: { billed: "5" },
    movers: [
      { label: "ecs", change: "50" },
      { label: "nas", change: "-5" },
    ],
    runs: [{ deployment: "lab", number: 1, day: today, monthlyChange: price.totals[0].monthly }],
  });
});

test("costs say so where the period before starts before the bills that were collected", async () => {
  const { admin } = await grant(9000);
  const first = shiftDay(today, -10);
  await bill(admin, [{ day: today, resourceId: "i-1", amount: "50" }]);
  await admin.ctx.db
    .insert(billDays)
    .values({ accountId: (await admin.account()).id, day: first, readAt: new Date() });
  const before = async (days) =>
    (await api.getCosts(admin.ctx, { from: shiftDay(today, 1 - days), to: today })).before;
  expect(await before(5)).toMatchObject({ from: shiftDay(first, 1), collectedFrom: null });
  expect(await before(6)).toMatchObject({ from: shiftDay(first, -1), collectedFrom: first });
});

test("a scaling with an end goes back by itself, but not a size that someone has set since", async () => {
  const team = await slipway.newTeam();
  const { id: deploymentId, spec } = await team.deploy("elastigroup-gcp", "lab");
  const until = addDays(new Date(), 3).toISOString();
  await team.succeed(
    await team.settled(
      await api.editDeployment(team.ctx, { deploymentId, until, spec: { desiredCapacity: 8, maxSize: 30 } }),
    ),
  );
  expect((await team.succeed(await team.planEdit(deploymentId, { maxSize: 20 }))).scaleBack).toEqual({
    at: until,
    waits: false,
    sizes: { desiredCapacity: spec.desiredCapacity },
  });

  await api.savePolicy(team.ctx, { everyRun: true });
  await team.setRow(deploymentId, { scaleBackDueAt: addHours(new Date(), -1) });
  await runScaleBacks(team.ctx);
  expect(await team.latestRun(deploymentId)).toMatchObject({ trigger: "scaleBack", status: "succeeded" });
  expect(await team.deployment(deploymentId)).toMatchObject({
    scaleBack: null,
    spec: { desiredCapacity: spec.desiredCapacity, maxSize: 20 },
  });
});
