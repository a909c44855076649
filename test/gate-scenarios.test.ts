import { addHours, addMinutes, subHours } from "date-fns";
import { range } from "es-toolkit";
import { expect, onTestFinished, test } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { dayOf, shiftDay } from "@/lib/platform/calendar";
import { runScaleBacks } from "@/lib/provisioning/lifecycle/scale-back";
import { runSchedules } from "@/lib/provisioning/lifecycle/schedule";
import { queueOf, SANDBOX_CNY } from "./support/cluster";
import { LIVES } from "./support/lives";
import { problemOf, useSlipwayWithFakeEngine } from "./support/slipway";

// Timers and changes of lifetime meet the rules that plans do.

const slipway = useSlipwayWithFakeEngine();
const login = { keyPairName: "lab-key" };
const today = dayOf(new Date());
const daily = (sizes) => ({ timeZone: "UTC", entries: [{ days: range(1, 8), time: "00:00", sizes }] });
const LARGE = { instanceTypes: ["ecs.c7.4xlarge"] };

/** Twelve small nodes, in a team that approves whatever grows above their price. */
async function smallPool() {
  const admin = await slipway.newTeam();
  const operator = await admin.join("operator");
  const { id, price } = await operator.deploy("ack-node-pool", "pool", {
    clusterId: (await admin.options("ackClusters"))[0].value,
    keyName: "lab-key",
    desiredSize: 12,
    instanceTypes: ["ecs.c7.large"],
  });
  const monthly = Math.ceil(price.totals[0].monthly);
  await api.savePolicy(admin.ctx, { abovePrice: [{ currency: "CNY", monthly }] });
  const until = addMinutes(new Date(), 1).toISOString();
  return {
    admin,
    operator,
    id,
    editUntil: async (spec) =>
      operator.settled(await api.editDeployment(operator.ctx, { deploymentId: id, spec, until })),
    async scaleBack() {
      await admin.setRow(id, { scaleBackDueAt: subHours(new Date(), 1) });
      await runScaleBacks(admin.ctx);
      return admin.latestRun(id);
    },
  };
}

async function fireSchedule(team, id) {
  await team.setRow(id, { scheduleDueAt: subHours(new Date(), 30) });
  await runSchedules(team.ctx);
  return team.latestRun(id);
}

test("a scaling with an end is judged by what it goes back to, and that approval stands", async () => {
  const { admin, operator, editUntil, scaleBack } = await smallPool();
  const run = await editUntil({ ...LARGE, desiredSize: 1 });
  expect(await problemOf(operator.confirm(run))).toMatchObject({
    code: "needsApproval",
    issues: [{ code: "overPrice" }],
  });
  await api.reviewRun(admin.ctx, { runId: run.id, kind: "approve" });
  await operator.succeed(run);
  expect(await scaleBack()).toMatchObject({ trigger: "scaleBack", status: "succeeded" });
});

test("a scale-back waits for a person once a change of type has made its result dearer", async () => {
  const { operator, id, editUntil, scaleBack } = await smallPool();
  await operator.succeed(await editUntil({ desiredSize: 1 }));
  expect((await operator.deployment(id)).scaleBack.overdue).toBeUndefined();
  await operator.succeed(await operator.planEdit(id, LARGE));
  expect(await scaleBack()).toMatchObject({ status: "planned", clearance: { reasons: ["abovePrice"] } });
  expect((await operator.deployment(id)).scaleBack.overdue).toBe(true);
});

test("a scaling still ends when one of its sizes has lost its place in the spec", async () => {
  const admin = await slipway.newTeam();
  const tasks = (cronExpression, maxCapacity) => [{ taskType: "setCapacity", cronExpression, maxCapacity }];
  const { id } = await admin.deploy("elastigroup-gcp", "lab", {
    ...LIVES["elastigroup-gcp"].values,
    ...{ desiredCapacity: 2, scheduledTasks: tasks("0 8 * * *", 5) },
  });
  const until = addMinutes(new Date(), 1).toISOString();
  const spec = { desiredCapacity: 4, scheduledTasks: tasks("0 8 * * *", 9) };
  await admin.succeed(
    await admin.settled(await api.editDeployment(admin.ctx, { deploymentId: id, spec, until })),
  );
  await admin.succeed(await admin.planEdit(id, { scheduledTasks: tasks("1 8 * * *", 9) }));

  await admin.setRow(id, { scaleBackDueAt: subHours(new Date(), 1) });
  await runScaleBacks(admin.ctx);
  await admin.latestRun(id);
  expect(await admin.deployment(id)).toMatchObject({ spec: { desiredCapacity: 2 }, scaleBack: null });
  expect(await admin.notices()).toContain("scaleBackSkipped");
});

test("an Elastigroup is priced at the most that its own tasks can raise it to", async () => {
  const admin = await slipway.newTeam();
  const { id, price } = await admin.deploy("elastigroup-gcp", "lab", LIVES["elastigroup-gcp"].values);
  const monthly = Math.ceil(2 * price.fullScale[0].monthly);
  await api.savePolicy(admin.ctx, { abovePrice: [{ currency: "USD", monthly }] });
  const capacities = { minCapacity: 0, targetCapacity: 500, maxCapacity: 500 };
  const scheduledTasks = [{ taskType: "setCapacity", cronExpression: "0 8 * * *", ...capacities }];
  expect((await admin.planEdit(id, { scheduledTasks })).clearance.reasons).toEqual(["abovePrice"]);
});

test("an admin's schedule is approved for the machines that it was set for, and may always shrink", async () => {
  const { admin, operator, id } = await smallPool();
  await api.saveSchedule(admin.ctx, { deploymentId: id, ...daily({ desiredSize: 14 }) });
  expect((await fireSchedule(admin, id)).status).toBe("succeeded");
  await operator.succeed(await operator.planEdit(id, { ...LARGE, desiredSize: 1 }));
  expect((await fireSchedule(admin, id)).status).toBe("planned");

  await api.savePolicy(admin.ctx, {});
  await operator.succeed(await operator.planEdit(id, { desiredSize: 20 }));
  await api.savePolicy(admin.ctx, { everyRun: true });
  expect((await fireSchedule(admin, id)).status).toBe("succeeded");
});

test("a timer restarts no machine by itself", async () => {
  const team = await slipway.newTeam();
  const { id } = await team.deploy("elastigroup-aws", "lab", {
    ...LIVES["elastigroup-aws"].values,
    updatePolicy: { shouldRoll: true, shouldResumeStateful: false, rollConfig: { batchSizePercentage: 50 } },
  });
  await api.saveSchedule(team.ctx, { deploymentId: id, ...daily({ maxSize: 19 }) });
  expect((await fireSchedule(team, id)).status).toBe("planned");
  expect((await api.listInbox(team.ctx, {})).data[0].text).toContain("restart");
});

async function grant(more) {
  const admin = await slipway.newTeam();
  const member = await admin.join("member");
  const centre = { name: "Grant", memberIds: [member.actor.userId] };
  const { id: costCentreId } = await api.saveCostCentre(admin.ctx, centre);
  const budget = { ...SANDBOX_CNY, costCentreId, amount: 1000, blocks: true };
  const days = { firstDay: shiftDay(today, -30), lastDay: shiftDay(today, 300), ...more };
  await api.saveBudget(admin.ctx, { ...budget, ...days });
  const proposal = await member.proposal("ehpc-cluster-v2", login);
  const plan = async () =>
    member.settled(await api.planDeployment(member.ctx, { ...proposal, name: "lab", expiresInDays: 5 }));
  return { admin, member, costCentreId, budget, plan };
}

test("a deployment in its first apply cannot be protected, or lose its expiry, past a budget", async () => {
  const { admin, member, plan } = await grant();
  const run = await plan();
  onTestFinished(slipway.engine.holdApplies());
  await member.confirm(run);
  const deploymentId = run.deployment.id;
  for (const { ctx } of [member, admin])
    for (const work of [
      () => api.setProtection(ctx, { deploymentId, protect: true }),
      () => api.setExpiry(ctx, { deploymentId, days: null }),
    ])
      expect((await problemOf(work())).issues).toMatchObject([
        { code: "overBudget", params: { value: "Grant", amount: 1000 } },
      ]);
});

test("a member whose only cost centre is closed deploys nothing", async () => {
  const { admin, costCentreId, plan } = await grant();
  await api.saveCostCentre(admin.ctx, { id: costCentreId, name: "Grant", closed: true });
  expect((await problemOf(plan())).issues).toMatchObject([{ code: "costCentresClosed" }]);
});

test("a member cannot make a deployment grow on a closed cost centre", async () => {
  const admin = await slipway.newTeam();
  const member = await admin.join("member");
  const { id } = await api.saveCostCentre(admin.ctx, { name: "Grant", memberIds: [member.actor.userId] });
  const lab = await member.deploy("elastigroup-gcp", "lab");
  await api.saveCostCentre(admin.ctx, { id, name: "Grant", closed: true });
  expect(await member.refusals(lab.id, { desiredCapacity: 100, maxSize: 100 })).toEqual([
    ": chargedToClosed",
  ]);
  await member.succeed(await member.planEdit(lab.id, { desiredCapacity: 1 }));
});

test("a blocking budget that has ended leaves nothing, until another takes its place", async () => {
  const { admin, budget, plan } = await grant({ lastDay: shiftDay(today, -1) });
  expect((await problemOf(plan())).issues).toMatchObject([
    { code: "budgetEnded", params: { value: "Grant" } },
  ]);
  await api.saveBudget(admin.ctx, { ...budget, firstDay: today, lastDay: shiftDay(today, 30) });
  expect((await plan()).clearance.blockers).toEqual([]);
});

test("a template's range lets a size go down to nothing, and back to what it was", async () => {
  const admin = await slipway.newTeam();
  const member = await admin.join("member");
  const proposal = await admin.proposal("ehpc-cluster-v2", { ...login, ...queueOf(3, 4) });
  const limits = [{ path: "queues.0.maxCount", min: 1, max: 4 }];
  const { templateId } = await api.saveTemplate(admin.ctx, { ...proposal, name: "Students", limits });
  const launch = (spec) => api.planFromPreset(member.ctx, { ...proposal, templateId, name: "lab", spec });
  const { id, spec } = await member.succeed(await member.settled(await launch({})));
  const sized = (minCount, maxCount) => ({ queues: [{ ...spec.queues[0], minCount, maxCount }] });

  await api.saveSchedule(member.ctx, {
    deploymentId: id,
    ...daily({ "compute/minCount": 0, "compute/maxCount": 0 }),
  });
  await member.succeed(await member.planEdit(id, sized(0, 0)));
  await admin.succeed(await admin.planEdit(id, sized(1, 4)));
  await member.succeed(await member.planEdit(id, sized(3, 4)));
  expect(await member.refusals(id, sized(4, 4))).toEqual(["queues: lockedByTemplate"]);
  expect(await member.refusals(id, sized(3, 5))).toEqual(["queues.0.maxCount: maxValue"]);
});

test("an extension that moves nothing is refused by its rule, and one that moves less than a week says so", async () => {
  const admin = await slipway.newTeam();
  const member = await admin.join("member");
  const ids = [];
  for (const days of [10, 8, 1]) {
    const { id: deploymentId } = await member.deploy("elastigroup-gcp", `lab-${days}`);
    await api.setExpiry(member.ctx, { deploymentId, days });
    ids.push(deploymentId);
  }
  await api.savePolicy(admin.ctx, { expiry: { effect: "block", days: 10 } });
  expect(await api.changeDeployments(member.ctx, { deploymentIds: ids, action: "extend" })).toMatchObject({
    refused: [
      { deploymentId: ids[0], problem: { issues: [{ code: "expiryRequired", params: { limit: 10 } }] } },
    ],
    shortened: [{ deploymentId: ids[1] }],
  });
});

test("a plan says when its sizes will go back only once a person agrees to lose volumes", async () => {
  const team = await slipway.newTeam();
  const until = addHours(new Date(), 1).toISOString();
  const waits = [];
  for (const volumes of [undefined, [{ name: "data", volumeType: "ESSD_PL0", size: 20 }]]) {
    const values = { ...login, instanceCount: 1, volumes };
    const { id: deploymentId } = await team.deploy("volcengine-ecs", `lab-${waits.length}`, values);
    const run = await team.settled(
      await api.editDeployment(team.ctx, { deploymentId, until, spec: { instanceCount: 2 } }),
    );
    waits.push([run.plan.notes.scaleBackWaits, (await team.succeed(run)).scaleBack.waits]);
  }
  expect(waits).toEqual([
    [false, false],
    [true, true],
  ]);
});

test("a scale-back that a restore has held acts again once someone sets it anew", async () => {
  const team = await slipway.newTeam();
  const { id: deploymentId } = await team.deploy("volcengine-ecs", "lab", { ...login, instanceCount: 1 });
  await team.setRow(deploymentId, { heldTimers: ["expiry", "scaleBack"] });
  const until = addHours(new Date(), 1).toISOString();
  const started = await api.editDeployment(team.ctx, { deploymentId, until, spec: { instanceCount: 2 } });
  await team.succeed(await team.settled(started));
  expect((await team.deployment(deploymentId)).heldTimers).toEqual(["expiry"]);
});

test("a rejected run says so", async () => {
  const admin = await slipway.newTeam();
  const operator = await admin.join("operator");
  await api.savePolicy(admin.ctx, { everyRun: true });
  const replaced = await operator.plan("elastigroup-gcp", "lab");
  const run = await operator.planEdit(replaced.deployment.id, { maxSize: 9 });
  await api.reviewRun(admin.ctx, { runId: run.id, kind: "reject" });
  expect((await admin.runs(run.deployment.id)).map(({ rejected }) => rejected)).toEqual([true, false]);
});
