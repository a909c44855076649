import { subHours } from "date-fns";
import { eq } from "drizzle-orm";
import { countBy, range } from "es-toolkit";
import { expect, test } from "vitest";
import { onceForKey } from "@/lib/entry/api/idempotency";
import * as api from "@/lib/entry/api/operations";
import { runExpiries } from "@/lib/provisioning/lifecycle/expiry";
import { reservations } from "@/lib/provisioning/tables";
import { EHPC_V2_ACTIONS } from "@/lib/sandbox/alibaba/ehpc-v2-actions";
import { Refusal } from "@/lib/sandbox/refusal";
import { performCall } from "@/lib/workloads/execution/perform-call";
import { cloudCalls } from "@/lib/workloads/tables";
import { newCluster, PASSWORD, replaceCall, SANDBOX_CNY } from "./support/cluster";
import { LIVES } from "./support/lives";
import { unzipped } from "./support/plain-cli";
import { actionsOf, problemOf, useSlipwayWithSandboxEngine } from "./support/slipway";

// Node actions and jobs meet the rules that plans do.

const slipway = useSlipwayWithSandboxEngine();
const idsOf = (nodes) => nodes.map(({ id }) => id);
const codeOf = async (work) => (await problemOf(work)).code;

async function deployed(blueprintId) {
  const admin = await slipway.newTeam();
  const operator = await admin.join("operator");
  const values =
    blueprintId === "ack-node-pool"
      ? { clusterId: (await admin.options("ackClusters"))[0].value, keyName: "lab-key", desiredSize: 3 }
      : LIVES[blueprintId].values;
  const { id: deploymentId } = await operator.deploy(blueprintId, "lab", values);
  return {
    admin,
    operator,
    deploymentId,
    nodes: async () => idsOf(await admin.nodes(deploymentId)),
    act: (operation, input = {}, person = operator) => api[operation](person.ctx, { deploymentId, ...input }),
  };
}

test.concurrent.for([
  ["ack-node-pool", "removeNode", "protected"],
  ["ack-node-pool", "rollNodes", "invalid"],
  ["elastigroup-aws", "rollNodes", "invalid"],
  ["elastigroup-aws", "detachNode", "invalid"],
])(
  "in %s, %s meets protection and waits for an approval",
  async ([blueprintId, operation, whenProtected]) => {
    const { admin, operator, deploymentId, nodes, act } = await deployed(blueprintId);
    const before = await nodes();
    const input =
      operation === "rollNodes" ? { all: true, batchSize: 3, wholePool: true } : { nodeId: before[0] };

    await act("setProtection", { protect: true });
    expect(await codeOf(act(operation, input))).toBe(whenProtected);
    // What keeps the size needs only the name.
    if (operation === "removeNode") await act("setProtection", { protect: false });
    else input.typedName = "lab";

    await api.savePolicy(admin.ctx, { everyRun: true });
    expect(await codeOf(act(operation, input))).toBe("needsApproval");
    const { requestId } = await act(operation, { ...input, requestApproval: true });
    expect(await admin.notices()).toContain("actionRequested");
    expect(await codeOf(act("reviewAction", { requestId, decision: "approve" }))).toBe("ownRun");
    expect(await nodes()).toEqual(before);

    await act("reviewAction", { requestId, decision: "approve" }, admin);
    expect((await admin.taskUntil(deploymentId)).failure).toBeNull();
    expect(await nodes()).not.toContain(before[0]);
    expect(await operator.notices()).toContain("actionApproved");
  },
);

test.concurrent("an approval is for the action as it was described", async () => {
  const { admin, operator, deploymentId, nodes, act } = await deployed("ack-node-pool");
  await api.savePolicy(admin.ctx, { destructive: true });
  const before = await nodes();
  const ask = async () => (await act("removeNode", { nodeId: before[0], requestApproval: true })).requestId;
  const decide = (requestId, decision) => act("reviewAction", { requestId, decision }, admin);

  const rejected = await ask();
  expect(await ask()).toBe(rejected);
  await decide(rejected, "reject");
  expect(await codeOf(decide(rejected, "approve"))).toBe("requestClosed");

  const outdated = await ask();
  await operator.succeed(await operator.planEdit(deploymentId, { desiredSize: 4 }));
  expect(await codeOf(decide(outdated, "approve"))).toBe("requestClosed");
  expect(await nodes()).toEqual(expect.arrayContaining(before));
});

test.concurrent("a request is set aside while its author lacks Edit", async () => {
  const { admin, deploymentId, nodes, act } = await deployed("ack-node-pool");
  await api.savePolicy(admin.ctx, { destructive: true });
  const editor = await admin.join("member");
  const userIds = [editor.actor.userId];
  await act("shareDeployment", { userIds, editorIds: userIds });
  const before = await nodes();
  const { requestId } = await act("removeNode", { nodeId: before[0], requestApproval: true }, editor);
  const requests = async () => idsOf((await api.getWorkload(admin.ctx, deploymentId)).requests);
  expect(await requests()).toEqual([requestId]);

  await act("shareDeployment", { userIds, editorIds: [] });
  expect(await requests()).toEqual([]);
  expect(await codeOf(act("reviewAction", { requestId, decision: "approve" }, admin))).toBe("requestClosed");
  expect(await nodes()).toEqual(before);
});

test.concurrent("a request of a team token is set aside once the token is revoked", async () => {
  const { admin, deploymentId, nodes, act } = await deployed("ack-node-pool");
  await api.savePolicy(admin.ctx, { destructive: true });
  const token = await admin.teamToken("operator");
  const [nodeId] = await nodes();
  const { requestId } = await act("removeNode", { nodeId, requestApproval: true }, token);
  const requests = async () => idsOf((await api.getWorkload(admin.ctx, deploymentId)).requests);
  expect(await requests()).toEqual([requestId]);
  await api.revokeTeamToken(admin.ctx, token.id);
  expect(await requests()).toEqual([]);
});

test.concurrent("a blocking budget refuses nodes and jobs, and never a cancel or a removal", async () => {
  const { admin, deploymentId, act, at, student } = await newCluster(slipway);
  const user = await student("student");
  await act(user, "submitJob", { name: "first", script: "sleep 9999" });
  const { first } = await at(1);
  await api.saveBudget(admin.ctx, { ...SANDBOX_CNY, amount: 1, blocks: true });

  for (const work of [
    act(admin, "addNodes", { count: 2 }),
    act(user, "submitJob", { name: "wide", script: "sleep 9", nodes: 4, coresPerNode: 4 }),
  ].map(problemOf))
    expect(await work).toMatchObject({ code: "guardrail", issues: [{ params: { amount: 1 } }] });
  const nodes = await admin.nodes(deploymentId);
  expect(nodes).toHaveLength(1);
  await act(user, "cancelJob", { jobId: first.id });
  await act(admin, "removeNode", { nodeId: nodes[0].id });
});

test.concurrent("a job within its queue's limits needs no approval", async () => {
  const { admin, act, at, student } = await newCluster(slipway);
  const user = await student("student");
  await api.savePolicy(admin.ctx, { everyRun: true, nodes: { effect: "block", most: 1 } });
  await act(user, "submitJob", { name: "wide", script: "sleep 999", nodes: 4, coresPerNode: 4 });
  expect((await at(1)).wide.state).toBe("running");
});

test.concurrent.for([
  ["ehpc-cluster-v2", 3, "invalid"],
  ["ehpc-cluster", 4, "taskInProgress"],
])("of six additions at once to %s, only what fits is ordered", async ([blueprintId, size, refusal]) => {
  const { admin, deploymentId, act } = await newCluster(slipway, { blueprintId });
  await api.savePolicy(admin.ctx, { nodes: { effect: "block", most: 6 } });
  const outcomes = await Promise.allSettled(range(6).map(() => act(admin, "addNodes", { count: 2 })));
  expect(countBy(outcomes, ({ reason }) => reason?.problem.code ?? "ordered")).toEqual({
    ordered: 1,
    [refusal]: 5,
  });
  expect(await admin.nodes(deploymentId)).toHaveLength(size);
});

test.concurrent("an export after nodes were added by hand has their number in its state", async () => {
  const { admin, deploymentId, act } = await newCluster(slipway, { blueprintId: "ehpc-cluster" });
  await act(admin, "addNodes", { count: 2 });
  await admin.taskUntil(deploymentId);
  const files = unzipped((await api.exportDeployment(admin.ctx, deploymentId)).zip);
  const { resources } = JSON.parse(files["state.json"]).deployment;
  expect(resources.find(({ urn }) => urn.endsWith("::cluster"))).toMatchObject({
    inputs: { computeCount: 4 },
    outputs: { computeCount: 4 },
  });
});

test.concurrent("nodes that are ordered and not listed yet take room in their queue", async () => {
  const { admin, act } = await newCluster(slipway);
  await admin.fault("taskHangs");
  await act(admin, "addNodes", { count: 2 });
  expect((await problemOf(act(admin, "addNodes", { count: 2 }))).issues).toMatchObject([
    { code: "queueFull", params: { room: 1 } },
  ]);
});

test.concurrent("a removal and an edit take turns, and leave no plan that nobody asked for", async () => {
  const { admin, operator, deploymentId, nodes, act } = await deployed("ack-node-pool");
  const [nodeId] = await nodes();
  const edit = await operator.planEdit(deploymentId, { desiredSize: 5 });
  expect(await problemOf(act("removeNode", { nodeId }))).toEqual({
    code: "planWaits",
    params: { number: 2 },
  });
  await api.cancelRun(operator.ctx, edit.id);

  await admin.fault("taskHangs");
  await act("removeNode", { nodeId });
  expect(await codeOf(operator.planEdit(deploymentId, { desiredSize: 5 }))).toBe("taskInProgress");
  expect(await codeOf(act("setProtection", { protect: true }))).toBe("taskInProgress");
  await admin.taskUntil(deploymentId, ({ cloudTaskId }) => cloudTaskId);
  await act("setTaskState", { action: "abandon" });

  await api.simulateDrift(admin.ctx, (await admin.account()).id);
  await act("removeNode", { nodeId });
  await admin.taskUntil(deploymentId);
  expect(await admin.deployment(deploymentId)).toMatchObject({ openRun: null, spec: { desiredSize: 2 } });
  // The state still says 3, and only the cloud knows better.
  const back = await operator.planEdit(deploymentId, { desiredSize: 3 });
  expect(actionsOf(back)).toEqual({ "node-pool": "update" });
  await operator.succeed(back);
  expect(await nodes()).toHaveLength(3);
});

test("jobs that wait, or that cannot be listed, stand in a destroy's way", async () => {
  const { admin, deploymentId, act, student } = await newCluster(slipway);
  const refusing = replaceCall(EHPC_V2_ACTIONS, "ListJobs", () => {
    throw new Refusal("Forbidden.RAM", "Not allowed.", 403);
  });
  expect(await codeOf(admin.confirm(await admin.planDestroy(deploymentId)))).toBe("jobsUnknown");
  const past = subHours(new Date(), 1);
  await admin.setRow(deploymentId, { expiresAt: past, expiryDueAt: past });
  await runExpiries(admin.ctx);
  expect(await admin.latestRun(deploymentId)).toMatchObject({ trigger: "expiry", status: "planned" });
  await act(admin, "setExpiry", { days: null });
  refusing.mockRestore();

  await act(await student("student"), "submitJob", { name: "huge", script: "ls", nodes: 4 });
  const destroy = await admin.planDestroy(deploymentId);
  expect(destroy.clearance.jobs).toMatchObject([{ name: "huge" }]);
  expect(await codeOf(admin.confirm(destroy))).toBe("jobsRunning");
});

test("a job whose call got no answer is not submitted again under the same key", async () => {
  const { act, at, student } = await newCluster(slipway);
  const user = await student("student");
  const submit = (key, more) =>
    onceForKey(user.ctx, key, "request", async () => {
      const text = JSON.stringify(await act(user, "submitJob", { name: "once", script: "ls", ...more }));
      return { answer: text, replay: text };
    });
  const losing = replaceCall(EHPC_V2_ACTIONS, "CreateJob", (original) => {
    original();
    throw new Refusal("GatewayTimeout", "The backend took too long.", 504);
  });
  await problemOf(submit("first"));
  losing.mockRestore();
  expect(await codeOf(submit("first"))).toBe("outcomeUnknown");
  await at(1);
  expect((await act(user, "listJobs")).data).toHaveLength(1);

  expect(await codeOf(submit("second", { queue: "none" }))).toBe("invalid");
  expect(JSON.parse(await submit("second"))).toEqual({ number: "2" });
});

test.concurrent.for([
  ["that no worker takes", "createdAt", "noWorker", 0],
  ["whose worker dies", "startedAt", "outcomeUnknown", 1],
])("a call %s is not made later, and its caller is told", async ([, time, code, reserved]) => {
  const { deploymentId, act, at, student } = await newCluster(slipway);
  const { ctx } = await student("student");
  let resolve;
  const queued = new Promise((settle) => (resolve = settle));
  const unheard = {
    ...ctx,
    jobs: { ...ctx.jobs, enqueue: async (_db, _queue, { callId }) => resolve(callId) },
  };
  const told = codeOf(act({ ctx: unheard }, "submitJob", { name: "lost", script: "ls" }));
  const callId = await queued;
  const own = eq(cloudCalls.id, callId);
  await ctx.db
    .update(cloudCalls)
    .set({ [time]: subHours(new Date(), 1) })
    .where(own);

  await performCall(ctx, callId);
  expect(await told).toBe(code);
  expect(await ctx.db.select().from(cloudCalls).where(own)).toMatchObject([{ sealedSecrets: null }]);
  expect(await ctx.db.$count(reservations, eq(reservations.deploymentId, deploymentId))).toBe(reserved);
  expect(await at(1)).toEqual({});
});

test.concurrent("with Use, a member works as themselves and touches nothing of another's", async () => {
  const { admin, deploymentId, act, at, student } = await newCluster(slipway);
  const [other, user, outsider] = [
    await student("other"),
    await admin.join("member"),
    await admin.join("member"),
  ];
  const memberId = user.actor.userId;
  await act(other, "submitJob", { name: "theirs", script: "echo secret; sleep 999" });
  await act(admin, "shareDeployment", { userIds: [memberId] });
  await act(user, "addClusterUser", { name: "student", password: PASSWORD, memberId });
  await act(user, "submitJob", { name: "own", script: "echo mine; sleep 999" });
  const { theirs, own } = await at(1);

  expect((await act(user, "getJobOutput", { jobId: own.id })).stdout).toBe("mine\n");
  await act(user, "cancelJob", { jobId: own.id });
  expect((await api.getConnectHints(user.ctx, deploymentId))[0].command).toMatch(/^ssh student@/);
  await act(admin, "removeClusterUser", { name: "other" });
  await act(user, "removeClusterUser", { name: "student" });
  await act(admin, "addClusterUser", { name: "third", password: PASSWORD });
  for (const [operation, input] of [
    ["addClusterUser", { name: "boss", password: PASSWORD, memberId, sudo: true }],
    ["addClusterUser", { name: "other", password: PASSWORD, memberId }],
    ["addClusterUser", { name: "nobody", password: PASSWORD }],
    ["removeClusterUser", { name: "third" }],
    ["getJobOutput", { jobId: theirs.id }],
    ["cancelJob", { jobId: theirs.id }],
    ["addNodes", { count: 1 }],
    ["editDeployment", { spec: {} }],
    ["planDestroy", { keepStorage: false }],
  ])
    expect(await codeOf(act(user, operation, input)), operation).toBe("forbidden");

  for (const person of [outsider, await admin.join("viewer")]) {
    expect(await codeOf(api.getConnectHints(person.ctx, deploymentId))).toBe("forbidden");
    const params = { instanceId: (await admin.nodes(deploymentId))[0].id };
    const [listed] = await person.options("instance", params);
    expect(JSON.stringify(listed)).not.toMatch(/\d+\.\d+\.\d+\.\d+/);
  }
});
