import { difference, uniq } from "es-toolkit";
import { expect, test } from "vitest";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { CLOUD_IDS, CLOUD_PROFILES } from "@/lib/clouds/registry";
import { listOptions } from "@/lib/identity/accounts/catalog";
import { checkReadiness } from "@/lib/identity/accounts/readiness";
import { listDiscoveries } from "@/lib/monitoring/discovery/discoveries";
import { assess } from "@/lib/provisioning/deployments/assess";
import { initialValues } from "@/lib/spec/read";
import { useSlipwayWithSandboxEngine } from "./support/slipway";

const slipway = useSlipwayWithSandboxEngine();

const checksOf = async (team, cloud?) =>
  checkReadiness(team.as("viewer"), { accountId: (await team.account(cloud)).id });
const failing = (checks) => checks.filter(({ ok }) => !ok).map(({ id }) => id);
const unready = async (team, ...proposal) =>
  (await assess(team.ctx, await team.proposal(...proposal))).unready;

test.each(CLOUD_IDS)(
  "a %s account that has everything passes, and one that does not answer does not",
  async (cloud) => {
    const team = await slipway.newTeam();
    const checks = await checksOf(team, cloud);
    expect(checks.length).toBeGreaterThan(0);
    expect(failing(checks)).toEqual([]);
    await team.fault("silent", cloud);
    expect((await checksOf(team, cloud)).map(({ fix }) => fix)).toEqual(
      checks.map(() => expect.stringContaining("(ServiceUnavailable)")),
    );
  },
);

test("a fresh account is told what it lacks, by the account's check and by each wizard, before its first apply fails", async () => {
  const team = await slipway.newTeam();
  await team.fault("freshAccount");
  const checks = await checksOf(team);
  const ehpc = ["service:nas", "role:AliyunServiceRoleForEHPC", "role:AliyunECSInstanceForEHPCRole"];
  expect(failing(checks)).toEqual([
    ...ehpc,
    "role:ackNodePools",
    "role:ack",
    "role:ackAutoscaling",
    "role:ackManagedPools",
    "identity",
    "balance",
  ]);
  expect(checks.find(({ id }) => id === "role:ackAutoscaling").fix).toMatch(
    /authorise AliyunCSManagedAutoScalerRole\. https:\/\/ram\./,
  );

  expect(decodeURIComponent(checks.find(({ id }) => id === "role:ackNodePools").link)).toContain(
    '"Service":"OOS","Roles":[{"RoleName":"AliyunOOSLifecycleHook4CSRole"',
  );

  expect(failing(await unready(team, "ehpc-cluster-v2"))).toEqual([...ehpc, "identity", "balance"]);
  expect(failing(await unready(team, "ack-node-pool", { sizing: "autoscaling" }))).toEqual([
    "role:ackNodePools",
    "role:ack",
    "role:ackAutoscaling",
    "identity",
    "balance",
  ]);
  const plan = await team.plan("ack-cluster", "lab");
  expect(failing(plan.plan.notes.unready)).toEqual(["role:ack", "identity", "balance"]);
  expect((await team.apply(plan)).failure.reason).toBe("serviceRole");
});

test.each(["ehpc-cluster", "ehpc-cluster-v2"])("%s is offered only where E-HPC is", async (blueprintId) => {
  const team = await slipway.newTeam();
  const regionsIn = async (list) => (await team.options(list)).map(({ value }) => value);
  const offered = await regionsIn((await loadBlueprint(blueprintId)).regionList);
  expect(difference(await regionsIn("regions"), offered)).toEqual(["us-east-1"]);
  const { unready } = await assess(team.ctx, { ...(await team.proposal(blueprintId)), region: "us-east-1" });
  expect(unready).toMatchObject([{ remedy: "region", subject: "E-HPC" }]);
});

test("a scan passes over the regions without E-HPC, and finds unused disks in an account without NAS", async () => {
  const team = await slipway.newTeam();
  const { id: accountId } = await team.account();
  await team.fault("freshAccount");
  const { data } = await listDiscoveries(team.ctx, { accountId });
  expect(data.filter(({ unused }) => unused === "disk")).toHaveLength(1);
  const { scan } = await listDiscoveries(team.ctx, { accountId, maxAge: null, wait: 0 });
  expect(uniq(scan.gaps.map(({ problem }) => problem.params.code))).toEqual(["User.Disabled"]);
});

test("Volcengine's regions are listed within its page size", async () => {
  const team = await slipway.newTeam();
  const { id: accountId } = await team.account("volcengine");
  expect(await listOptions(team.ctx, { accountId, region: "cn-beijing", list: "regions" })).toContainEqual({
    value: "cn-beijing",
  });
});

test("a wizard holds the vCPUs that a spec starts with against what the quota has left", async () => {
  const team = await slipway.newTeam();
  const pool = (desiredSize) =>
    unready(team, "ack-node-pool", { instanceTypes: ["ecs.g7.4xlarge"], desiredSize });
  expect(await pool(600)).toEqual([]);
  expect(await pool(700)).toMatchObject([{ id: "quota:onDemandVcpus", needed: 11_200, left: 10_000 }]);
});

test("every check that a blueprint needs exists", async () => {
  const team = await slipway.newTeam();
  for (const blueprint of await Promise.all(BLUEPRINT_IDS.map(loadBlueprint))) {
    const ids = (await checksOf(team, blueprint.cloud)).map(({ id }) => id);
    expect(ids).toEqual(
      expect.arrayContaining(blueprint.needs({ sizing: "autoscaling", management: { enable: true } })),
    );
  }
});

test("the printed policies name the actions as the clouds do", () => {
  for (const action of [
    "bssapi:DescribeInstanceBill",
    "kms:Decrypt",
    "sts:AssumeRole",
    "ehpc:DeleteNodes",
    "ram:GetRole",
  ])
    expect(JSON.stringify(CLOUD_PROFILES.alibaba.requiredPolicy)).toContain(`"${action}"`);
  expect(CLOUD_PROFILES.alibaba.optionalPolicy.Statement).toContainEqual(
    expect.objectContaining({ Action: ["ram:PassRole"], Resource: expect.not.arrayContaining(["*"]) }),
  );
  for (const action of ["billing:UnsubscribeInstance", "vpc:AssignIpv6Addresses", "iam:MoveProjectResource"])
    expect(JSON.stringify(CLOUD_PROFILES.volcengine.requiredPolicy)).toContain(`"${action}"`);
});

test.each([
  ["ehpc-cluster-v2", ["portClosed"], { sshSources: ["203.0.113.0/24"] }],
  ["ehpc-cluster", ["portClosed"], { sshSources: ["203.0.113.0/24"] }],
  ["volcengine-ecs", ["portClosed"], { sshSources: ["203.0.113.0/24"] }],
  ["ack-cluster", ["privateEndpoint"], { slbInternetEnabled: true }],
  ["ack-node-pool", ["privateNodes"], { internetMaxBandwidthOut: 5 }],
  [
    "elastigroup-aws",
    ["noKey", "addressBySubnet"],
    { keyName: "k", networkInterfaces: [{ deviceIndex: 0, associatePublicIpAddress: true }] },
  ],
  [
    "elastigroup-gcp",
    ["projectKeysOnly", "noPublicAddress"],
    {
      metadatas: [{ key: "ssh-keys", value: "k" }],
      networkInterfaces: [{ accessConfigs: [{ name: "nat" }] }],
    },
  ],
  [
    "elastigroup-azure",
    ["noPublicAddress"],
    {
      network: {
        virtualNetworkName: "a",
        resourceGroupName: "a",
        networkInterfaces: [{ assignPublicIp: true }],
      },
    },
  ],
])(
  "the first preset of %s says why its owner could not log in, until that is put right",
  async (id, gaps, fix) => {
    const { fields, presets, read, loginGaps } = await loadBlueprint(id);
    const network = { virtualNetworkName: "a", resourceGroupName: "a" };
    const spec = {
      ...initialValues(fields),
      ...Object.values(presets)[0],
      ...(fields.network && { network }),
    };
    expect(loginGaps(read(spec).values)).toEqual(gaps);
    expect(loginGaps(read({ ...spec, ...fix }).values)).toEqual([]);
  },
);

test("E-HPC's GPU preset gets an image with drivers, and another image is warned of", async () => {
  const team = await slipway.newTeam();
  const { presets, read } = await loadBlueprint("ehpc-cluster-v2");
  const { spec } = await team.proposal("ehpc-cluster-v2", { ...presets.gpu, keyPairName: "lab-key" });
  expect([spec.imageId, spec.gpuImageId]).toEqual([
    expect.stringMatching(/^aliyun_3/),
    expect.stringContaining("gpu_driver"),
  ]);
  expect(read(spec).issues).toEqual([]);
  expect(read({ ...spec, gpuImageId: undefined }).issues).toMatchObject([
    { code: "noGpuDrivers", warning: true },
  ]);
});
