import { describe, expect, onTestFinished, test } from "vitest";
import { removeMember } from "@/lib/entry/administration/remove-member";
import { listInbox } from "@/lib/identity/notifications/inbox";
import { saveBudget } from "@/lib/monitoring/budgets/budgets";
import { billLines } from "@/lib/monitoring/tables";
import { dayOf } from "@/lib/platform/calendar";
import { reviewRun } from "@/lib/provisioning/approvals/review-run";
import { assess } from "@/lib/provisioning/deployments/assess";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { planFromPreset } from "@/lib/provisioning/deployments/plan-from-preset";
import { savePolicy } from "@/lib/provisioning/guardrails/team-policy";
import { getRun } from "@/lib/provisioning/runs/get-run";
import { removeTemplate, saveTemplate } from "@/lib/provisioning/templates/templates";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
const login = { keyPairName: "lab-key" };
const codesOf = (issues) => issues.map(({ code }) => code);

async function teamWith(policy) {
  const admin = await slipway.newTeam();
  await savePolicy(admin.ctx, policy);
  return [admin, await admin.join("operator")];
}

describe("guardrails", () => {
  test.each([
    ["regions", { allowed: "CN-Shanghai，cn-beijing" }, {}, "regionNotAllowed", { allowed: "cn-hangzhou" }],
    ["families", { allowed: "ecs.c" }, {}, "familyNotAllowed", { allowed: "ECS.C7" }],
    ["nodes", { most: "２" }, {}, "tooManyNodes", { most: 3 }],
    [
      "price",
      { limits: [{ currency: "CNY", monthly: 1935 }] },
      {},
      "overPrice",
      { limits: [{ currency: "CNY", monthly: 1936 }] },
    ],
    ["openPorts", {}, { sshSources: "0.0.0.0/1" }, "portsOpen", {}],
    ["expiry", { days: 6 }, {}, "expiryRequired", { days: 7 }],
  ])("%s shows while typing, and blocks the plan", async (name, strict, values, code, loose) => {
    const [admin, operator] = await teamWith({ [name]: { effect: "block", ...strict } });
    const request = {
      ...(await operator.proposal("ehpc-cluster", { ...login, ...values })),
      name: "lab",
      expiresInDays: 7,
    };
    expect((await assess(operator.ctx, request)).findings).toMatchObject([{ code, effect: "block" }]);
    expect(await problemOf(planDeployment(admin.ctx, request))).toMatchObject({
      code: "guardrail",
      issues: [{ code }],
    });
    await savePolicy(admin.ctx, { [name]: { effect: "block", ...loose } });
    expect(
      (await assess(operator.ctx, { ...request, spec: { ...request.spec, sshSources: "10.0.0.0/8" } }))
        .findings,
    ).toEqual([]);
  });

  test("they judge an autoscaler's maximum, and never take an unknown price for a low one", async () => {
    const [, operator] = await teamWith({
      nodes: { effect: "warn", most: 10 },
      tags: { effect: "block", keys: "project" },
      price: { effect: "block", limits: [{ currency: "USD", monthly: 100 }] },
    });
    const findings = async (values) =>
      (await assess(operator.ctx, await operator.proposal("elastigroup-gcp", values))).findings.map(
        ({ code, effect }) => `${code} ${effect}`,
      );
    expect(await findings({ maxSize: 11, instanceTypesPreemptibles: ["unpriced"] })).toEqual([
      "tooManyNodes warn",
      "priceUnknown approve",
      "tagMissing block",
    ]);
    expect(
      await findings({ labels: { project: "folding" }, instanceTypesPreemptibles: ["unpriced"] }),
    ).toEqual(["priceUnknown approve"]);
  });

  test("one that comes after the plan stops the apply, and none stops a scaling down or a destroy", async () => {
    const [admin, operator] = await teamWith({});
    const { id, account } = await operator.deploy("ehpc-cluster", "lab", { ...login, computeCount: 4 });
    const growing = await operator.planEdit(id, { computeCount: 5 });
    await saveBudget(admin.ctx, { currency: "CNY", sandbox: true, amount: 10 });
    await admin.ctx.db.insert(billLines).values({
      teamId: admin.actor.teamId,
      accountId: account.id,
      day: dayOf(new Date()),
      resourceId: "i-1",
      product: "ecs",
      oneOff: false,
      name: "",
      currency: "CNY",
      sandbox: true,
      amount: "10",
      tags: {},
    });
    await savePolicy(admin.ctx, { budget: { effect: "block" }, nodes: { effect: "block", most: 2 } });
    expect(codesOf((await problemOf(operator.confirm(growing))).issues)).toEqual([
      "tooManyNodes",
      "budgetExhausted",
    ]);
    expect(
      (await operator.planEdit(id, { computeCount: 3 })).clearance.findings.map(({ effect }) => effect),
    ).toEqual(["warn", "warn"]);
    expect((await operator.planDestroy(id)).clearance.findings).toEqual([]);
  });
});

describe("approvals", () => {
  const review = (person, run, kind, comment?) => reviewRun(person.ctx, { runId: run.id, kind, comment });
  const refusal = async (promise) => (await problemOf(promise)).code;

  test("a second person approves one plan, for the reasons that they saw", async () => {
    const [admin, operator] = await teamWith({ abovePrice: [{ currency: "CNY", monthly: 1000 }] });
    const [peer, otherAdmin] = [await admin.join("operator"), await admin.join("admin")];
    const first = await operator.plan("ehpc-cluster", "lab", login);
    expect(first.clearance).toMatchObject({ reasons: ["abovePrice"], approved: false });
    expect(await refusal(operator.confirm(first))).toBe("needsApproval");
    expect(await refusal(review(operator, first, "approve"))).toBe("ownRun");
    expect(await refusal(review(peer, first, "approve"))).toBe("forbidden");
    await review(operator, first, "request", "For the deadline");
    expect((await listInbox(admin.ctx, {})).data).toMatchObject([
      {
        title: "Approval requested · lab · Sandbox",
        text: "Test operator asks for approval of run #1. For the deadline",
      },
    ]);
    expect((await listInbox(peer.ctx, {})).data).toEqual([]);
    await review(admin, first, "approve");

    const second = await operator.planEdit(first.deployment.id, { computeCount: 9 });
    expect(await refusal(operator.confirm(first))).toBe("runNotPlanned");
    expect(await refusal(operator.confirm(second))).toBe("needsApproval");
    await review(otherAdmin, second, "approve");
    await removeMember(admin.ctx, { userId: otherAdmin.actor.userId });
    expect(await refusal(operator.confirm(second))).toBe("needsApproval");
    await review(admin, second, "approve");
    await savePolicy(admin.ctx, {
      approvers: "operator",
      destructive: true,
      nodes: { effect: "approve", most: 5 },
    });
    expect(await refusal(operator.confirm(second))).toBe("needsApproval");
    await review(peer, second, "approve");
    const { id } = await operator.succeed(second);

    const destroy = await admin.planDestroy(id);
    expect(destroy.clearance.reasons).toEqual(["destructive"]);
    expect(await refusal(review(admin, destroy, "approve"))).toBe("ownRun");
    await review(operator, destroy, "reject", "Still in use");
    expect(await getRun(admin.ctx, { runId: destroy.id })).toMatchObject({
      status: "discarded",
      clearance: { reviews: [{ kind: "reject", comment: "Still in use" }] },
    });
  });
});

test("a locked template launches from its open fields, and binds later edits", async () => {
  const [admin, operator] = await teamWith({ template: { effect: "block" } });
  const { spec, ...where } = await admin.proposal("ehpc-cluster");
  const saving = { ...where, spec, name: "Approved", openFields: ["computeCount"] };
  expect((await problemOf(saveTemplate(operator.ctx, saving))).code).toBe("forbidden");
  const { templateId } = await saveTemplate(admin.ctx, saving);
  expect((await problemOf(removeTemplate(operator.ctx, templateId))).code).toBe("forbidden");

  const launch = (more) =>
    planFromPreset(operator.ctx, {
      ...where,
      templateId,
      name: "lab",
      spec: { ...login, computeCount: 1 },
      ...more,
    });
  expect(codesOf((await problemOf(launch({ templateId: undefined, preset: "small" }))).issues)).toEqual([
    "templateRequired",
  ]);
  expect(
    (
      await problemOf(
        launch({
          region: "cn-beijing",
          spec: { ...login, computeInstanceType: "ecs.c7.4xlarge", sshSources: "0.0.0.0/0" },
        }),
      )
    ).issues
      .map(({ path }) => path)
      .sort(),
  ).toEqual(["computeInstanceType", "region", "sshSources"]);
  const { deploymentId } = await launch();
  await operator.settled({ runId: (await operator.deployment(deploymentId)).openRun.id });

  await removeTemplate(admin.ctx, templateId);
  expect(codesOf((await problemOf(operator.planEdit(deploymentId, { systemDiskSize: 80 }))).issues)).toEqual([
    "lockedByTemplate",
  ]);
  expect((await admin.planEdit(deploymentId, { systemDiskSize: 80 })).status).toBe("planned");
  expect((await operator.planEdit(deploymentId, { computeCount: 2 })).status).toBe("planned");
});

describe("a rule stops only what it says", () => {
  const queue = (minCount, maxCount, ...types) => ({
    queues: [
      {
        queueName: "compute",
        minCount,
        maxCount,
        enableScaleOut: true,
        enableScaleIn: true,
        computeNodes: types.map((instanceType) => ({
          instanceType,
          systemDisk: { category: "cloud_essd", size: 40 },
        })),
      },
    ],
  });
  const cluster = (team, values) =>
    team.deploy("ehpc-cluster-v2", "lab", { keyPairName: "lab-key", ...values });

  test("a minimum may rise up to the node limit, under a maximum that was already beyond it", async () => {
    const team = await slipway.newTeam();
    const { id } = await cluster(team, queue(1, 20, "ecs.c7.xlarge"));
    await savePolicy(team.ctx, { nodes: { effect: "block", most: 6 } });
    expect((await team.planEdit(id, queue(4, 20, "ecs.c7.xlarge"))).clearance.blockers).toEqual([]);
    expect(await team.refusals(id, queue(7, 20, "ecs.c7.xlarge"))).toEqual([": tooManyNodes"]);
  });

  test("the price at full scale is that of the dearest type, wherever it is listed", async () => {
    const team = await slipway.newTeam();
    const clusterId = (await team.options("ackClusters"))[0].value;
    const priceOfTypes = async (blueprintId, values) =>
      (await assess(team.ctx, await team.proposal(blueprintId, values))).price;
    for (const [blueprintId, values] of [
      ["ehpc-cluster-v2", (...types) => queue(2, 2, ...types)],
      ["ack-node-pool", (...instanceTypes) => ({ clusterId, instanceTypes })],
    ]) {
      const mixed = await priceOfTypes(blueprintId, values("ecs.c7.xlarge", "ecs.c7.4xlarge"));
      expect(mixed.fullScale).toEqual((await priceOfTypes(blueprintId, values("ecs.c7.4xlarge"))).totals);
    }
  });

  test("under a locked template, a size goes down and back up, and no further", async () => {
    const admin = await slipway.newTeam();
    const operator = await admin.join("operator");
    const proposal = await admin.proposal("elastigroup-gcp");
    const { templateId } = await saveTemplate(admin.ctx, { ...proposal, name: "Locked", openFields: [] });
    const { id } = await operator.succeed(
      await operator.settled(
        await planFromPreset(operator.ctx, { ...proposal, spec: {}, templateId, name: "lab" }),
      ),
    );
    for (const maxSize of [4, 10])
      expect((await operator.succeed(await operator.planEdit(id, { maxSize }))).spec.maxSize).toBe(maxSize);
    expect(await operator.refusals(id, { maxSize: 11 })).toEqual(["maxSize: lockedByTemplate"]);
  });

  test("nothing is built on what is being destroyed", async () => {
    const team = await slipway.newTeam();
    const { id, resources } = await team.deploy("elastigroup-gcp", "base");
    const onTop = await team.plan("elastigroup-gcp", "on-top", { description: resources[0].id });
    onTestFinished(slipway.engine.holdApplies());
    await team.confirm(await team.planDestroy(id));
    expect(await problemOf(team.confirm(onTop))).toEqual({ code: "parentGoing", params: { name: "base" } });
  });
});
