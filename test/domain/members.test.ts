import { expect, test } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { setMembership } from "@/lib/identity/teams/members";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
const codeOf = async (work) => (await problemOf(work)).code;
const login = { keyPairName: "lab-key" };

async function lab() {
  const admin = await slipway.newTeam();
  return { admin, member: await admin.join("member") };
}

test("a member changes only their own and what is shared, and the owner hears of it", async () => {
  const { admin, member } = await lab();
  const { id: deploymentId } = await admin.deploy("elastigroup-gcp", "production");
  const waiting = await admin.planDestroy(deploymentId);
  for (const work of [
    () => member.planDestroy(deploymentId),
    () => member.planEdit(deploymentId),
    () => member.confirm(waiting),
  ])
    expect(await codeOf(work())).toBe("forbidden");
  expect((await member.deployment(deploymentId)).relation).toBe("see");
  expect((await member.deploy("elastigroup-gcp", "own")).relation).toBe("own");

  await api.shareDeployment(admin.ctx, { deploymentId, userIds: [], editorIds: [member.actor.userId] });
  await member.succeed(await member.planEdit(deploymentId, { desiredCapacity: 3 }));
  expect((await api.listInbox(admin.ctx, {})).data[0]).toMatchObject({
    kind: "changedByOther",
    text: expect.stringMatching(/^Test member: \w+ /),
  });
  expect(
    await codeOf(api.transferDeployment(member.ctx, { deploymentId, ownerId: member.actor.userId })),
  ).toBe("forbidden");
  expect(await codeOf(api.forgetDeployment(member.ctx, { deploymentId, typedName: "production" }))).toBe(
    "forbidden",
  );
});

test("a guardrail binds the chosen roles, and not a deployment that is exempt for a reason", async () => {
  const { admin, member } = await lab();
  const { id: deploymentId } = await member.deploy("elastigroup-gcp", "old");
  await api.savePolicy(admin.ctx, {
    template: { effect: "block", roles: ["member"] },
    expiry: { effect: "block", days: 14, roles: ["member"] },
  });
  await (await admin.join("operator")).deploy("elastigroup-gcp", "production");
  const grow = () => member.planEdit(deploymentId, { maxSize: 50 });
  expect(await codeOf(grow())).toBe("guardrail");

  const guardrails = ["template", "expiry"];
  expect(await codeOf(api.exemptDeployment(admin.ctx, { deploymentId, guardrails, reason: " " }))).toBe(
    "invalid",
  );
  await api.exemptDeployment(admin.ctx, { deploymentId, guardrails, reason: "Thesis deadline" });
  await member.succeed(await grow());
  expect((await api.listAudit(admin.ctx, { action: "deployment.exempt" })).data[0].details).toEqual({
    guardrails,
    reason: "Thesis deadline",
  });
});

test("a template opens single values within a range or a list, for a new deployment and its edits", async () => {
  const { admin, member } = await lab();
  const proposal = await admin.proposal("ehpc-cluster-v2", login);
  const type = "queues.0.computeNodes.0.instanceType";
  const limits = [
    { path: "queues.0.maxCount", min: 1, max: "４" },
    { path: type, values: ["ecs.c7.xlarge", "ecs.g7.xlarge"] },
  ];
  const { templateId } = await api.saveTemplate(admin.ctx, { ...proposal, name: "Students", limits });
  const [queue] = proposal.spec.queues;
  const queues = (changes, instanceType = "ecs.g7.xlarge") => ({
    queues: [{ ...queue, ...changes, computeNodes: [{ ...queue.computeNodes[0], instanceType }] }],
  });
  const plan = (spec) => api.planFromPreset(member.ctx, { ...proposal, templateId, name: "lab", spec });
  const refusal = async (spec) =>
    (await problemOf(plan(spec))).issues.map(({ path, code }) => `${path}: ${code}`);

  expect(await refusal(queues({ maxCount: 5 }))).toEqual(["queues.0.maxCount: maxValue"]);
  expect(await refusal(queues({}, "ecs.r7.16xlarge"))).toEqual([`${type}: oneOf`]);
  expect(await refusal(queues({ minCount: 2 }))).toEqual(["queues: lockedByTemplate"]);
  const { id, spec } = await member.succeed(await member.settled(await plan(queues({ maxCount: "2" }))));
  expect(spec.queues).toMatchObject([{ maxCount: 2, computeNodes: [{ instanceType: "ecs.g7.xlarge" }] }]);
  await member.succeed(await member.planEdit(id, queues({ maxCount: 4 })));
  expect(await member.refusals(id, queues({ maxCount: 5 }))).toEqual(["queues.0.maxCount: maxValue"]);
});

test("removing a person shows what they hold, and hands it over", async () => {
  const { admin, member } = await lab();
  const heir = await admin.join("operator");
  const { userId } = member.actor;
  const { id: deploymentId } = await member.deploy("elastigroup-gcp", "thesis");
  await api.saveSchedule(member.ctx, {
    deploymentId,
    timeZone: "UTC",
    entries: [{ days: [1], time: "08:00", sizes: { desiredCapacity: 3 } }],
  });
  await api.createToken(member.ctx, { name: "ci", days: 1, scopes: ["deploy"] });
  expect(await api.getHoldings(admin.ctx, userId)).toMatchObject({
    owned: [{ name: "thesis" }],
    scheduled: [{ name: "thesis" }],
    tokens: [{ name: "ci" }],
  });

  await api.removeMember(admin.ctx, { userId, heirId: heir.actor.userId, schedules: "handOver" });
  expect(await admin.deployment(deploymentId)).toMatchObject({
    ownerId: heir.actor.userId,
    scheduleOrphaned: false,
    schedule: { timeZone: "UTC" },
  });
  expect(await heir.notices()).toContain("handedOver");
});

test("a share, an owner or a cost centre is saved again although someone on it can no longer deploy", async () => {
  const { admin, member } = await lab();
  const [demoted, gone, fresh] = [
    await admin.join("member"),
    await admin.join("member"),
    await admin.join("member"),
  ].map(({ actor }) => actor.userId);
  const { id: deploymentId } = await member.deploy("elastigroup-gcp", "shared");
  await api.shareDeployment(member.ctx, { deploymentId, userIds: [demoted, gone], editorIds: [demoted] });
  const centre = await api.saveCostCentre(admin.ctx, { name: "Grant", memberIds: [gone] });
  for (const userId of [demoted, member.actor.userId])
    await api.changeRole(admin.ctx, { userId, role: "viewer" });
  // As the loss of a single sign-on group does.
  await admin.ctx.db.transaction((tx) => setMembership(tx, admin.actor, gone, undefined));

  const { sharedWith, editorIds, ownerId } = await admin.deployment(deploymentId);
  await api.shareDeployment(admin.ctx, { deploymentId, userIds: [...sharedWith, fresh], editorIds });
  expect(await admin.deployment(deploymentId)).toMatchObject({
    sharedWith: [demoted, fresh],
    editorIds: [demoted],
  });
  expect(await problemOf(api.shareDeployment(admin.ctx, { deploymentId, userIds: [ownerId] }))).toMatchObject(
    {
      issues: [{ code: "cannotDeploy" }],
    },
  );
  await api.transferDeployment(admin.ctx, { deploymentId, ownerId });
  await api.transferDeployment(admin.ctx, { deploymentId, ownerId: fresh });
  await api.saveCostCentre(admin.ctx, { ...centre, name: "Grant", memberIds: [gone, fresh] });
  expect(await api.listCostCentres(admin.ctx)).toMatchObject([{ memberIds: [fresh] }]);
});
