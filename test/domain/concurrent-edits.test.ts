import { expect, test } from "vitest";
import { operationNamed } from "@/lib/entry/api/calls";
import { editDeployment } from "@/lib/provisioning/deployments/edit-deployment";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { planRollBack } from "@/lib/provisioning/deployments/roll-back";
import { getStartingPoint } from "@/lib/provisioning/deployments/starting-point";
import { getPolicy, savePolicy } from "@/lib/provisioning/guardrails/team-policy";
import { cancelRun } from "@/lib/provisioning/runs/cancel-run";
import { queueOf } from "../support/cluster";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
const GROUP = "elastigroup-gcp";

test("history compares each revision with the one that was applied, and marks those that never were", async () => {
  const team = await slipway.newTeam();
  const { id } = await team.deploy(GROUP, "lab");
  await cancelRun(team.ctx, (await team.planEdit(id, { maxSize: 30 })).id);
  await team.succeed(await team.planEdit(id, { description: "Third" }));
  const revisions = await team.revisions(id);
  expect(revisions[0].changes).toEqual([{ path: "description", after: "Third" }]);
  expect(revisions.map(({ state, follows }) => [state, follows])).toEqual([
    ["applied", 1],
    ["notApplied", 1],
    ["applied", null],
  ]);
});

test("an edit from an old tab or revision keeps a colleague's change, or is refused at the field", async () => {
  const team = await slipway.newTeam();
  const { id: deploymentId } = await team.deploy(GROUP, "lab");
  const tab = await team.editRequest(deploymentId, { maxSize: " ３０" });
  await team.succeed(await team.planEdit(deploymentId, { description: "Theirs" }));
  const apply = async (started) => (await team.succeed(await team.settled(await started))).spec;

  expect(await apply(planDeployment(team.ctx, tab))).toMatchObject({ description: "Theirs", maxSize: 30 });
  const patch = (spec) => editDeployment(team.ctx, { deploymentId, basedOn: 1, spec });
  expect(await apply(patch({ desiredCapacity: 3 }))).toMatchObject({
    description: "Theirs",
    maxSize: 30,
    desiredCapacity: 3,
  });
  expect(await problemOf(patch({ description: "Mine" }))).toMatchObject({
    code: "editConflict",
    issues: [{ path: "description" }],
  });
  expect(await apply(planRollBack(team.ctx, { deploymentId, revision: 2 }))).toMatchObject({
    description: "Theirs",
    maxSize: 10,
  });
});

test("an edit of a plan that was never applied keeps that plan's changes", async () => {
  const team = await slipway.newTeam();
  const { id: deploymentId } = await team.deploy(GROUP, "lab");
  const { revision: basedOn } = await team.planEdit(deploymentId, { maxSize: 30 });
  await team.succeed(await team.planEdit(deploymentId, { description: "Theirs" }));
  const run = await team.settled(
    await editDeployment(team.ctx, { deploymentId, basedOn, spec: { desiredCapacity: 3 } }),
  );
  expect((await team.succeed(run)).spec).toMatchObject({
    description: "Theirs",
    maxSize: 30,
    desiredCapacity: 3,
  });
});

test("a colleague's new password is not put back by an old tab", async () => {
  const team = await slipway.newTeam();
  const { id } = await team.deploy("volcengine-ecs", "lab", {
    loginMethod: "password",
    password: "First-Secret-1",
  });
  const tab = await team.editRequest(id, { description: "Mine" });
  await team.succeed(await team.planEdit(id, { password: "Second-Secret-2" }));
  await team.succeed(await team.settled(await planDeployment(team.ctx, tab)));
  expect(slipway.engine.resources().find((one) => one.id === `${id}-instance-1`).properties).toMatchObject({
    description: "Mine",
    password: "Second-Secret-2",
  });
});

test("an old policy page keeps what another admin has turned on", async () => {
  const { ctx } = await slipway.newTeam();
  const basedOn = await getPolicy(ctx);
  await savePolicy(ctx, { everyRun: true, nodes: { effect: "block", most: 4 } });
  await savePolicy(ctx, { ...basedOn, destructive: true, basedOn });
  expect(await getPolicy(ctx)).toMatchObject({ everyRun: true, destructive: true, nodes: { most: 4 } });
  expect(
    (await problemOf(savePolicy(ctx, { ...basedOn, nodes: { effect: "warn", most: 4 }, basedOn }))).issues,
  ).toMatchObject([{ path: "nodes.effect" }]);
});

test("a clone's draft belongs to one revision of its source", async () => {
  const team = await slipway.newTeam();
  const { id } = await team.deploy(GROUP, "lab");
  const start = async () => (await getStartingPoint(team.ctx, { blueprintId: GROUP, from: id })).id;
  const before = await start();
  await team.succeed(await team.planEdit(id, { maxSize: 30 }));
  expect(await start()).not.toBe(before);
});

test("a form that shows another team does nothing", async () => {
  const { ctx } = await slipway.newTeam();
  expect(() => operationNamed(ctx, "renameTeam", crypto.randomUUID())).toThrow("teamChanged");
});

test("edits to different rows of a list are merged, and edits to one value of one row are not", async () => {
  const team = await slipway.newTeam();
  const queue = (queueName, more) => ({ ...queueOf(0, 4).queues[0], queueName, ...more });
  const { id } = await team.deploy("ehpc-cluster-v2", "lab", {
    keyPairName: "lab-key",
    queues: [queue("one"), queue("two"), queue("old")],
  });
  const tab = (...queues) => team.editRequest(id, { queues });
  const mine = await tab(queue("one", { maxCount: 8 }), queue("two"), queue("mine"));
  const clashing = await tab(queue("one"), queue("two", { maxCount: 7 }), queue("old"));
  const removing = await tab(queue("one"), queue("old"));
  await team.succeed(
    await team.planEdit(id, {
      queues: [queue("theirs"), queue("one"), queue("two", { maxCount: 6 }), queue("old")],
    }),
  );

  for (const [request, path] of [
    [clashing, "queues.1.maxCount"],
    [removing, "queues"],
  ])
    expect(await problemOf(planDeployment(team.ctx, request))).toMatchObject({
      code: "editConflict",
      issues: [{ path }],
    });
  const { spec } = await team.succeed(await team.settled(await planDeployment(team.ctx, mine)));
  expect(spec.queues.map(({ queueName, maxCount }) => `${queueName} ${maxCount}`)).toEqual([
    "one 8",
    "two 6",
    "mine 4",
    "theirs 4",
  ]);
});
