import { LIVES } from "../support/lives";
import { compact, uniq } from "es-toolkit";
import { expect, test } from "vitest";
import { operationNamed } from "@/lib/entry/api/calls";
import * as operations from "@/lib/entry/api/operations";
import { openApiDocument } from "@/lib/entry/api/openapi";
import { pageOf } from "@/lib/platform/paging";
import { startSpeculativePlan } from "@/lib/provisioning/speculation/speculative-plans";
import { lockDeployment } from "@/lib/provisioning/store/deployments";
import { batchJobs } from "@/lib/workloads/tables";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();

const OPERATIONS = Object.values(operations);

test("no two operations share a route", () => {
  const routes = compact(OPERATIONS.map(({ route }) => route));
  expect(routes).toEqual(uniq(routes));
});

test("the OpenAPI document does not spell out the nesting of a spec", () => {
  expect(JSON.stringify(openApiDocument()).length).toBeLessThan(350_000);
});

test("a browser reaches nothing but operations by name", async () => {
  const { ctx } = await slipway.newTeam();
  expect(await operationNamed(ctx, "countUnread", null)(ctx)).toBe(0);
  for (const name of ["constructor", "__esModule", "switchTeam"])
    expect(() => operationNamed(ctx, name, null)).toThrow("notFound");
});

test("no operation that is named as a read writes or locks", async () => {
  const team = await slipway.newTeam();
  const { id: deploymentId, account, region } = await team.deploy("elastigroup-gcp", "lab");
  const { id: runId } = await team.planDestroy(deploymentId);
  const cluster = await team.deploy("ehpc-cluster", "cluster", { keyPairName: "lab-key" });
  const queued = {
    number: "1",
    name: "",
    user: "",
    queue: "",
    state: "queued",
    hosts: [],
    cores: 1,
    submittedAt: new Date(),
  };
  const [job] = await team.ctx.db
    .insert(batchJobs)
    .values({ ...queued, deploymentId: cluster.id, clusterId: `${cluster.id}-cluster` })
    .returning();
  const where = { accountId: account.id, region };
  const inputs = {
    ...Object.fromEntries(
      [
        "getDeployment",
        "getConnectHints",
        "getDrift",
        "listSnapshots",
        "listNodes",
        "getWorkload",
        "listClusterUsers",
        "getNewMemberRule",
      ].map((name) => [name, deploymentId]),
    ),
    getRun: { runId },
    getSurgePrice: deploymentId,
    getFollowing: (await team.deploy("elastigroup-aws", "group", LIVES["elastigroup-aws"].values)).id,
    getSpeculativePlan: await startSpeculativePlan(team.ctx, await team.editRequest(deploymentId)),
    listRuns: { deploymentId },
    listRevisions: { deploymentId },
    getDeploymentSpend: deploymentId,
    listPrices: account.id,
    listDiscoveries: { accountId: account.id, maxAge: null },
    readSpecs: { text: "scaling_group: { desired_size: 1 }" },
    getHoldings: team.actor.userId,
    getImpact: runId,
    listEvents: { runId, limit: 10 },
    assess: await team.editRequest(deploymentId),
    getFleet: { deploymentId },
    listJobs: { deploymentId },
    getQueueHistory: { deploymentId, queue: "any" },
    getUsage: { deploymentId: cluster.id },
    getJobOutput: { deploymentId: cluster.id, jobId: job.id },
    listTasks: { deploymentId: cluster.id, jobId: job.id },
    getAdvice: { accountId: (await team.account()).id },
    getCosts: { from: "2026-12-01", to: "2026-12-31" },
    getShowback: { month: "2026-12" },
    listOptions: { ...where, list: "gcpGroups" },
    quoteInstanceTypes: { ...where, machines: [], spot: false },
    checkReadiness: where,
    getMarket: where,
  };
  // PostgreSQL refuses row locks in such a transaction too.
  const readOnly = (work) =>
    team.ctx.db.transaction((db) => work({ ...team.ctx, db }), { accessMode: "read only" });
  await expect(readOnly((ctx) => lockDeployment(ctx, deploymentId))).rejects.toThrow();
  // These need a running cluster. A user's first sign-in there stores Slipway's key and pins the host's.
  const onCluster =
    /Files?$|^check(Down|Up)load|Software$|^(assessJob|getJobForm|getSshAccess|listSuggestedUsers)$/;
  const reads = Object.keys(operations).filter(
    (name) => /^(get|list|count|check|quote|read|assess)/.test(name) && !onCluster.test(name),
  );
  for (const name of reads)
    await expect(
      readOnly((ctx) => operations[name](ctx, inputs[name] ?? {})),
      name,
    ).resolves.not.toBeUndefined();
});

test.each(
  [
    ["a NUL", { userData: "a\0" }, { path: "spec.userData", code: "notText" }],
    ["half a character", { tags: [{ value: "\ud800" }] }, { path: "spec.tags.0.value", code: "notText" }],
    ["half a character in a name", { "\ud800": 1 }, { code: "notText" }],
    [
      "deep nesting",
      JSON.parse(`{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}`),
      { path: expect.stringMatching(/^spec\.a\.0/), code: "tooDeep", params: { limit: 16 } },
    ],
  ].map(([name, spec, issue]) => [name, () => spec, issue]),
)("every operation refuses %s, and names the field", async (_name, spec, issue) => {
  const { ctx } = await slipway.newTeam();
  for (const operation of OPERATIONS)
    expect((await problemOf(operation.withRawInput(ctx, { spec: spec() }))).issues).toMatchObject([issue]);
});

test("a short list pages in its own order, also when the item at the cursor is removed", () => {
  const items = ["c", "a", "d", "b"].map((id) => ({ id }));
  const { data, nextCursor: cursor } = pageOf(items, { limit: 2 });
  expect(data).toEqual(items.slice(0, 2));
  for (const now of [items, items.toSpliced(1, 1)])
    expect(pageOf(now, { cursor })).toEqual({ data: items.slice(2), nextCursor: null });
});
