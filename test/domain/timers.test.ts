import { addHours, differenceInDays, differenceInHours, subDays, subHours } from "date-fns";
import { eq } from "drizzle-orm";
import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { listInbox } from "@/lib/identity/notifications/inbox";
import { expiring } from "@/lib/provisioning/core/expiry-times";
import { forgetDeployment } from "@/lib/provisioning/deployments/forget-deployment";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { savePolicy } from "@/lib/provisioning/guardrails/team-policy";
import { extendExpiry, runExpiries, setExpiry, setProtection } from "@/lib/provisioning/lifecycle/expiry";
import { runSchedules, saveSchedule } from "@/lib/provisioning/lifecycle/schedule";
import { deployments, runs } from "@/lib/provisioning/tables";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
const login = { keyPairName: "lab-key" };
const titles = async (team) => (await listInbox(team.ctx, {})).data.map(({ kind }) => kind);
const setRow = (team, id, changes) =>
  team.ctx.db.update(deployments).set(changes).where(eq(deployments.id, id));

async function restedLatest(team, id) {
  const [latest] = (await team.deployment(id)).runs;
  return team.settled({ runId: latest.id });
}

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
  await team.ctx.db
    .update(runs)
    .set({ createdAt: subDays(new Date(), 3) })
    .where(eq(runs.id, waiting.id));
  await setRow(team, waiting.deployment.id, expiring(subDays(new Date(), 1)));
  const { id } = await team.succeed(waiting);
  await runExpiries(team.ctx);
  expect(await titles(team)).toEqual([]);
  await setRow(team, id, { expiresAt: addHours(new Date(), 23), expiryDueAt: subHours(new Date(), 1) });
  await Promise.all([runExpiries(team.ctx), runExpiries(team.ctx)]);
  expect(await titles(team)).toEqual(["expiresSoon"]);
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
  await setRow(team, id, expiring(subHours(new Date(), 50)));
  await runExpiries(team.ctx);
  expect(await titles(team)).toEqual(["expiryBlocked", "expiresSoon"]);

  await savePolicy(team.ctx, { everyRun: true });
  await setProtection(team.ctx, { deploymentId: id, protect: false });
  await Promise.all([runExpiries(team.ctx), runExpiries(team.ctx)]);
  expect(await restedLatest(team, id)).toMatchObject({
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
    await setRow(admin, deploymentId, { scheduleDueAt: subHours(new Date(), 70) });
    await Promise.all([runSchedules(admin.ctx), runSchedules(admin.ctx)]);
    return restedLatest(admin, deploymentId);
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
  expect((await titles(admin))[0]).toBe("timerWaits");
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
