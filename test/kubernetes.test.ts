import { and, eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { auditEntries } from "@/lib/identity/tables";
import { assess } from "@/lib/provisioning/deployments/assess";
import { issueKubeconfig } from "@/lib/provisioning/deployments/kubeconfig";
import { confirmRun } from "@/lib/provisioning/runs/confirm-run";
import { getImpact } from "@/lib/provisioning/runs/impact";
import { filesHolding } from "./support/planted";
import { actionsOf, problemOf, stepOf, useSlipway } from "./support/slipway";

const slipway = useSlipway();
const keyName = "lab-key";

test("says how many nodes and pods the ranges hold, and refuses ranges that overlap", async () => {
  const team = await slipway.newTeam();
  const judge = async (values) => assess(team.ctx, await team.proposal("ack-cluster", values));
  // Three zones, each with a /22 for nodes and a /19 for pods, less four addresses.
  expect((await judge({})).capacity).toEqual({ nodes: 3060, pods: 24_564, services: 65_536 });
  expect(
    (await judge({ networkPlugin: "flannel", podCidr: "172.20.0.0/20", nodeCidrMask: 26 })).capacity,
  ).toMatchObject({ nodes: 64, podsPerNode: 64, pods: 4096 });

  const vpcId = (await team.options("vpcs"))[0].value;
  const [first, second] = (await team.options("vswitches")).map(({ value }) => value);
  const { issues } = await judge({
    vpcSource: "existing",
    vpcId,
    vswitchIds: [first],
    podVswitchIds: [second],
    serviceCidr: "172.16.128.0/20",
  });
  expect(issues.map(({ path, code }) => `${path} ${code}`)).toEqual([
    "serviceCidr overlaps",
    "podVswitchIds noPodSwitchInZone",
  ]);
});

test("prices a pool's on-demand base apart from its spot nodes, now and at full scale", async () => {
  const team = await slipway.newTeam();
  const clusterId = (await team.options("ackClusters"))[0].value;
  const mix = {
    spotStrategy: "SpotAsPriceGo",
    multiAzPolicy: "COST_OPTIMIZED",
    onDemandBaseCapacity: 2,
    onDemandPercentageAboveBaseCapacity: 25,
  };
  const { price } = await assess(
    team.ctx,
    await team.proposal("ack-node-pool", {
      clusterId,
      ...mix,
      sizing: "autoscaling",
      scalingConfig: { minSize: 6, maxSize: 22 },
    }),
  );
  expect(price.lines.map(({ spot, quantity, most }) => [spot, quantity, most])).toEqual([
    [false, 3, 7],
    [true, 3, 15],
  ]);
  // An ecs.g7.xlarge at 1.04 with 120 GiB at 0.252. At most, each is the dearer ecs.g8i.xlarge at 1.1232.
  expect([price.lines[0].amounts.hourly, price.lines[0].atMost.hourly]).toEqual(["3.876", "9.6264"]);
  expect(Number(price.fullScale[0].hourly)).toBeGreaterThan(9.6264);
});

test("a cluster is destroyed only after its pools and its protection, and its kubeconfig is audited", async () => {
  const team = await slipway.newTeam();
  const cluster = await team.deploy("ack-cluster", "k8s", {
    kind: "dedicated",
    keyName,
    deletionProtection: true,
  });
  const { clusterId } = cluster.outputs;
  const pool = await team.deploy("ack-node-pool", "workers", {
    clusterId,
    keyName,
    sizing: "autoscaling",
    scalingConfig: { minSize: 1, maxSize: 9 },
  });

  // The autoscaler has grown the pool. An edit must leave that alone.
  const tenant = await team.tenant();
  const grown = tenant.resources.find(({ id }) => id === pool.resources[0].id);
  tenant.put(
    { ...grown, properties: { ...grown.properties, desiredSize: "7" } },
    {
      ...grown,
      id: `${clusterId}:np-stray`,
      properties: { clusterId, nodePoolId: "np-stray", nodePoolName: "stray" },
    },
  );
  await team.succeed(await team.planEdit(pool.id, { labels: { team: "lab" }, desiredSize: 1 }));
  expect(tenant.resources.find(({ id }) => id === grown.id).properties).toMatchObject({
    desiredSize: "7",
    labels: [{ key: "team", value: "lab" }],
  });

  const request = { deploymentId: cluster.id, minutes: 60, privateAddress: true };
  const [{ user }] = parse((await issueKubeconfig(team.ctx, request)).kubeconfig).users;
  expect(Date.parse(user.token.replace(/.*-until-/, "")) - Date.now()).toBeLessThanOrEqual(3_600_000);
  expect(filesHolding(slipway.folder, user.token)).toEqual([]);
  const audited = and(
    eq(auditEntries.targetId, cluster.id),
    eq(auditEntries.action, "deployment.kubeconfig"),
  );
  expect(await team.ctx.db.select().from(auditEntries).where(audited)).toMatchObject([
    { userId: team.actor.userId, details: { clusterId, minutes: 60 } },
  ]);
  expect((await problemOf(issueKubeconfig(team.ctx, { ...request, minutes: 100_000 }))).code).toBe("invalid");

  expect((await team.planDestroy(cluster.id)).failure).toMatchObject({
    reason: "protected",
    resource: { name: "cluster" },
  });
  await team.succeed(await team.planEdit(cluster.id, { deletionProtection: false }));
  const destroy = await team.planDestroy(cluster.id);
  expect(await getImpact(team.ctx, destroy.id)).toMatchObject({
    dependents: [{ name: "workers" }],
    occupants: ["stray"],
  });
  expect(await problemOf(confirmRun(team.ctx, { runId: destroy.id, typedName: "k8s" }))).toEqual({
    code: "hasDependents",
    params: { names: "workers" },
  });

  await team.succeed(await team.planDestroy(pool.id));
  await team.succeed(destroy);
  expect(await team.cloudResources()).toEqual([]);
});

test("an import that would change something adopts nothing; one with unlisted values can be edited, not replaced, and destroyed", async () => {
  const team = await slipway.newTeam();
  const [{ value: poolId }] = await team.options("ackNodePools");
  const tenant = await team.tenant();
  const sample = tenant.resources.find(({ id }) => id === poolId);
  const reshape = (changes) => tenant.put({ ...sample, properties: { ...sample.properties, ...changes } });

  reshape({ systemDiskCategory: "cloud_future" });
  const unfit = await team.planImport("ack-node-pool", "unfit", poolId);
  expect(unfit.failure).toMatchObject({
    reason: "importUnfit",
    issues: [{ path: "systemDiskCategory", code: "oneOf" }],
  });

  // The wizard has no such setting for nodes that are not spot.
  reshape({ spotInstancePools: 3 });
  const differing = await team.planImport("ack-node-pool", "differing", poolId);
  expect(differing).toMatchObject({
    status: "failed",
    failure: { reason: "importDiffers" },
    deployment: { status: "draft" },
  });
  expect(stepOf(differing, "node-pool").changes).toMatchObject([{ path: "spotInstancePools", before: 3 }]);

  reshape({});
  const adopted = await team.succeed(await team.planImport("ack-node-pool", "legacy", poolId));
  expect(adopted.spec).toMatchObject({
    imported: true,
    instanceTypes: ["ecs.sn2ne.xlarge"],
    keyName: "retired-key",
    desiredSize: 3,
  });
  expect((await team.planEdit(adopted.id, { loginAsNonRoot: true, imported: false })).failure.reason).toBe(
    "remakesImported",
  );
  expect(actionsOf(await team.planEdit(adopted.id, { desiredSize: 4 }))).toEqual({ "node-pool": "update" });
  await team.succeed(await team.planDestroy(adopted.id));
  expect(await team.options("ackNodePools")).toEqual([]);
});
