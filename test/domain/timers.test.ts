import { addHours, differenceInDays, differenceInHours, subDays, subHours } from "date-fns";
import { range } from "es-toolkit";
import { expect, onTestFinished, test } from "vitest";
import { removeMember } from "@/lib/entry/administration/remove-member";
import { editDeployment } from "@/lib/provisioning/deployments/edit-deployment";
import { listInbox } from "@/lib/identity/notifications/inbox";
import { changeRole } from "@/lib/identity/teams/members";
import { reviewRun } from "@/lib/provisioning/approvals/review-run";
import { expiring } from "@/lib/provisioning/core/expiry-times";
import { forgetDeployment } from "@/lib/provisioning/deployments/forget-deployment";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { savePolicy } from "@/lib/provisioning/guardrails/team-policy";
import { runExpiries } from "@/lib/provisioning/lifecycle/expiry";
import { extendExpiry, setExpiry, setProtection } from "@/lib/provisioning/lifecycle/lifetime";
import { runSchedules, saveSchedule } from "@/lib/provisioning/lifecycle/schedule";
import { retryRun } from "@/lib/provisioning/runs/retry-run";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
const login = { keyPairName: "lab-key" };

test("an expiry warns, is extended, yields to protection, and then destroys all but the storage, once", async () => {
  const team = await slipway.newTeam();
  const waiting = await team.settled(
    await planDeployment(team.ctx, {
      ...(await team.proposal("ehpc-cluster", login)),
      name: "lab",
      expiresInDays: 2,
    }),
  );
  // Its plan waits for three days, which must not use up its two.

  await team.setRow(waiting.deployment.id, expiring(subDays(new Date(), 1)));
  const { id } = await team.succeed(waiting);
  await runExpiries(team.ctx);
  expect(await team.notices()).toEqual([]);
  await team.setRow(id, { expiresAt: addHours(new Date(), 23), expiryDueAt: subHours(new Date(), 1) });
  await Promise.all([runExpiries(team.ctx), runExpiries(team.ctx)]);
  expect(await team.notices()).toEqual(["expiresSoon"]);
  await extendExpiry(team.ctx, id);
  expect(differenceInDays((await team.deployment(id)).expiresAt, new Date())).toBe(7);

  const destroy = await team.planDestroy(id);
  await setProtection(team.ctx, { deploymentId: id, protect: true });
  for (const refused of [
    () => team.confirm(destroy),
    () => team.planDestroy(id),
    () => forgetDeployment(team.ctx, { deploymentId: id, typedName: "lab" }),
  ])
    expect((await problemOf(refused())).code).toBe("protected");
  await team.setRow(id, expiring(subHours(new Date(), 50)));
  await runExpiries(team.ctx);
  expect(await team.notices()).toEqual(["expiryBlocked", "expiresSoon"]);

  await savePolicy(team.ctx, { everyRun: true });
  await setProtection(team.ctx, { deploymentId: id, protect: false });
  await runExpiries(team.ctx);
  expect((await listInbox(team.ctx, {})).data[0].text).toContain("destroyed in 24 hours");
  expect(await team.runs(id)).toHaveLength(2);
  await team.setRow(id, expiring(subHours(new Date(), 1)));
  await Promise.all([runExpiries(team.ctx), runExpiries(team.ctx)]);
  expect(await team.latestRun(id)).toMatchObject({
    number: 3,
    trigger: "expiry",
    status: "succeeded",
    deployment: { status: "storageKept", expiresAt: null },
  });
  expect((await team.deployment(id)).resources.map(({ type }) => type)).toEqual([
    "alicloud:nas/fileSystem:FileSystem",
  ]);
});

test("a schedule's missed entries make one run, and no timer takes an operator round the policy", async () => {
  const admin = await slipway.newTeam();
  const operator = await admin.join("operator");
  const { id: deploymentId } = await operator.deploy("elastigroup-gcp", "lab");
  const hourAgo = (hours) => subHours(new Date(), hours).toISOString().slice(11, 16);
  const entry = (hours, sizes) => ({ days: range(1, 8), time: hourAgo(hours), sizes });
  const save = (person, ...entries) => saveSchedule(person.ctx, { deploymentId, timeZone: " utc", entries });
  const afterDowntime = async () => {
    await admin.setRow(deploymentId, { scheduleDueAt: subHours(new Date(), 70) });
    await Promise.all([runSchedules(admin.ctx), runSchedules(admin.ctx)]);
    return admin.latestRun(deploymentId);
  };
  expect((await problemOf(save(operator, entry(1, { desiredCapacity: 11 })))).issues).toMatchObject([
    { path: "entries.0.desiredCapacity", code: "maxValue" },
  ]);
  await save(operator, entry(5, { desiredCapacity: 8, maxSize: 20 }), entry(1, { desiredCapacity: "０" }));
  expect(await afterDowntime()).toMatchObject({ number: 2, trigger: "schedule", status: "succeeded" });
  expect((await admin.deployment(deploymentId)).spec).toMatchObject({
    desiredCapacity: 0,
    maxSize: 20,
  });

  await savePolicy(admin.ctx, { everyRun: true, expiry: { effect: "block", days: 3 } });
  await setExpiry(admin.ctx, { deploymentId, days: 2 });
  await save(operator, entry(1, { desiredCapacity: 9 }));
  expect((await afterDowntime()).status).toBe("planned");
  expect((await admin.notices())[0]).toBe("timerWaits");
  const codes = [
    () => setExpiry(operator.ctx, { deploymentId, days: null }),
    () => setExpiry(operator.ctx, { deploymentId, days: 1 }),
    () => setProtection(operator.ctx, { deploymentId, protect: true }),
  ];
  expect(await Promise.all(codes.map(async (call) => (await problemOf(call())).code))).toEqual([
    "guardrail",
    "forbidden",
    "forbidden",
  ]);
  await extendExpiry(operator.ctx, deploymentId);
  expect(differenceInHours((await admin.deployment(deploymentId)).expiresAt, new Date())).toBe(71);
});

const GROUP = "elastigroup-gcp";
const daily = (sizes) => ({ timeZone: "UTC", entries: [{ days: range(1, 8), time: "00:00", sizes }] });

async function fireSchedule(team, id) {
  await team.setRow(id, { scheduleDueAt: subHours(new Date(), 30) });
  await runSchedules(team.ctx);
  return team.latestRun(id);
}

test("a lifetime survives an edit of the draft, and counts from the apply that succeeds", async () => {
  const team = await slipway.newTeam();
  const {
    deployment: { id },
  } = await team.settled(
    await planDeployment(team.ctx, {
      ...(await team.proposal("ehpc-cluster", login)),
      name: "lab",
      expiresInDays: 2,
    }),
  );
  const edited = await team.settled(
    await editDeployment(team.ctx, { deploymentId: id, spec: { description: "Edited" } }),
  );
  expect(edited.deployment.expiresAt).not.toBeNull();

  slipway.engine.failNextApply({ reason: "outOfStock", code: "NoStock", message: "" }, 2);
  await team.apply(edited);
  await team.setRow(id, expiring(subHours(new Date(), 1)));
  const { expiresAt } = await team.succeed(await team.settled(await retryRun(team.ctx, edited.id)));
  expect(differenceInHours(expiresAt, new Date())).toBe(47);
});

test("a protected deployment is not warned of its end", async () => {
  const team = await slipway.newTeam();
  const { id } = await team.deploy(GROUP, "lab");
  await setProtection(team.ctx, { deploymentId: id, protect: true });
  await team.setRow(id, { expiresAt: addHours(new Date(), 23), expiryDueAt: subHours(new Date(), 1) });
  await runExpiries(team.ctx);
  expect(await team.notices()).toEqual([]);
});

test("an expiry that dependents block says so once, and goes ahead when they have gone", async () => {
  const team = await slipway.newTeam();
  const { id, resources } = await team.deploy(GROUP, "base");
  const dependent = await team.deploy(GROUP, "on-top", { description: resources[0].id });
  const tick = async () => {
    await team.setRow(id, expiring(subHours(new Date(), 1)));
    await runExpiries(team.ctx);
    return team.latestRun(id);
  };
  expect([(await tick()).number, (await tick()).number]).toEqual([2, 2]);
  expect(await team.notices()).toEqual(["timerWaits"]);
  await team.succeed(await team.planDestroy(dependent.id));
  expect((await tick()).deployment.status).toBe("destroyed");
});

test("a destroy that is at work cannot be extended or protected away", async () => {
  const team = await slipway.newTeam();
  const { id } = await team.deploy(GROUP, "lab");
  onTestFinished(slipway.engine.holdApplies());
  await team.setRow(id, expiring(subHours(new Date(), 1)));
  await runExpiries(team.ctx);
  await expect
    .poll(async () => (await team.deployment(id)).openRun.status, { timeout: 20_000 })
    .toBe("applying");
  expect((await problemOf(extendExpiry(team.ctx, id))).code).toBe("runInProgress");
  expect((await problemOf(setProtection(team.ctx, { deploymentId: id, protect: true }))).code).toBe(
    "runInProgress",
  );
});

test("a schedule that takes the place of an approved plan tells its author", async () => {
  const admin = await slipway.newTeam();
  const operator = await admin.join("operator");
  const { id } = await admin.deploy(GROUP, "lab");
  await saveSchedule(admin.ctx, { deploymentId: id, ...daily({ desiredCapacity: 5 }) });
  await savePolicy(admin.ctx, { everyRun: true });
  const { id: runId } = await operator.planEdit(id, { description: "Mine" });
  await Promise.all([1, 2].map(() => reviewRun(operator.ctx, { runId, kind: "request" })));
  expect(await admin.notices()).toEqual(["approvalRequested"]);
  await reviewRun(admin.ctx, { runId, kind: "approve" });

  await fireSchedule(admin, id);
  expect((await listInbox(operator.ctx, {})).data.map(({ text }) => text)).toEqual([
    expect.stringMatching(/took the place of run #2, so it can no longer be applied/),
    "Test admin approved run #2.",
  ]);
});

test.each([
  ["removed", (admin, userId) => removeMember(admin.ctx, { userId: userId })],
  ["demoted", (admin, userId) => changeRole(admin.ctx, { userId, role: "operator" })],
])("the schedule of an admin who is %s waits until someone takes it over", async (_how, lose) => {
  const admin = await slipway.newTeam();
  const leaver = await admin.join("admin");
  const { id } = await admin.deploy(GROUP, "lab");
  const schedule = { deploymentId: id, ...daily({ desiredCapacity: 5 }) };
  await saveSchedule(leaver.ctx, schedule);
  await lose(admin, leaver.actor.userId);
  expect((await fireSchedule(admin, id)).status).toBe("planned");
  expect((await listInbox(admin.ctx, {})).data[0].text).toContain("has left or lost their role");
  await saveSchedule(admin.ctx, schedule);
  expect((await fireSchedule(admin, id)).status).toBe("succeeded");
});
