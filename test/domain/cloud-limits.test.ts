import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { createClouds } from "@/lib/clouds/clouds";
import { providerOf } from "@/lib/clouds/registry";
import { resolveRefs } from "@/lib/engine/program";
import { isError } from "@/lib/platform/issues";
import { checkAgainstAccount } from "@/lib/provisioning/deployments/account-checks";
import { Lifecycle } from "@/lib/sandbox/lifecycle";
import { sandboxCloud, startSandbox } from "@/lib/sandbox/sandbox";
import { presetSpec } from "../support/presets";

const folder = mkdtempSync(join(tmpdir(), "slipway-limits-"));
const sandbox = await startSandbox({ folder, signingKey: "any", pace: 0 });
const clouds = await createClouds(sandbox);
afterAll(() => {
  sandbox.close();
  rmSync(folder, { recursive: true });
});

async function open(id) {
  const blueprint = await loadBlueprint(id);
  const { spec, catalog, access, target } = await presetSpec(clouds, id, Object.keys(blueprint.presets)[0]);
  const pkg = sandboxCloud(blueprint.cloud).provider;
  const cloud = new Lifecycle(pkg, pkg.place(target, sandbox.tenant(access.credentials)), 0);

  /** Sends a spec to the Sandbox whatever Slipway thinks of it. */
  async function send(typed) {
    const made = new Map();
    for (const { type, name, inputs } of blueprint.program(blueprint.read(typed, typed).values, target)
      .resources) {
      const resolved = JSON.parse(
        JSON.stringify(resolveRefs(inputs, (other, property) => made.get(other)[property])),
      );
      const [fault] = cloud.check(type, resolved);
      if (fault) throw new Error(fault);
      const { id, state } = await cloud.create(type, resolved);
      made.set(name, { ...state, id });
    }
    return made;
  }
  return { blueprint, spec, catalog, send };
}

const systemDisk = { category: "cloud_essd", size: 40 };

test.each([
  ["elastigroup-gcp", { healthCheckType: "INSTANCE_STATE" }, "healthCheckType", /healthCheckType/],
  [
    "elastigroup-gcp",
    { backendServices: [{ serviceName: "web" }] },
    "backendServices.0.backendBalancing",
    /backendServices/,
  ],
  [
    "elastigroup-aws",
    { revertToSpot: { performAt: "never" } },
    "revertToSpot.performAt",
    /availability oriented/,
  ],
  ["elastigroup-aws", { availabilityZones: ["us-east-1a"] }, "availabilityZones.0", /availabilityZones/],
  ["elastigroup-aws", { targetGroupArns: ["web"] }, "targetGroupArns.0", /targetGroupArns/],
  [
    "volcengine-ecs",
    { address: { billingType: "PrePaid", period: 24, bandwidth: 10 } },
    "address.period",
    /period/,
  ],
  ["ehpc-cluster", { ecsChargeType: "PrePaid", periodUnit: "Week" }, "periodUnit", /periodUnit/],
  [
    "ehpc-cluster-v2",
    {
      managerNode: {
        instanceType: "ecs.c7.xlarge",
        instanceChargeType: "PrePaid",
        periodUnit: "Year",
        period: 1,
        systemDisk,
      },
    },
    "managerNode.periodUnit",
    /manager/,
  ],
  [
    "ehpc-cluster-v2",
    { scheduler: { type: "PBS", version: "22.05.8" } },
    "scheduler.version",
    /no such version/,
  ],
  [
    "ehpc-cluster-v2",
    { additionalPackages: [{ name: "gromacs", version: "1" }] },
    "additionalPackages.0.version",
    /not offered/,
  ],
  [
    "elastigroup-aws",
    { networkInterfaces: [{ deviceIndex: 0, networkInterfaceId: "eni-1", associatePublicIpAddress: true }] },
    "networkInterfaces.0.associatePublicIpAddress",
    /network_interface_id/,
  ],
  ["ack-cluster", { tags: [{ key: "acs:team", value: "lab" }] }, "tags.0.key", /tags/],
  ["ack-node-pool", { tags: [{ key: "aliyun-team", value: "lab" }] }, "tags.0.key", /tags/],
  [
    "ack-cluster",
    { laterAddons: [{ name: "metrics-server", config: "a: 1" }] },
    "laterAddons.0.config",
    /config/,
  ],
  ["ack-cluster", { serviceCidr: "169.254.0.0/16" }, "serviceCidr", /private/],
  ["ack-cluster", { networkPlugin: "flannel", podCidr: "100.64.0.0/16" }, "podCidr", /private/],
])("%s: %j is refused at its field, as the Sandbox refuses it", async (id, values, path, refusal) => {
  const { blueprint, spec, catalog, send } = await open(id);
  const reading = blueprint.read({ ...spec, ...values });
  const { issues } = await checkAgainstAccount(blueprint, reading, { catalog, owned: [] });
  expect([...reading.issues, ...issues].filter(isError).map((issue) => issue.path)).toEqual([path]);
  await expect(send({ ...spec, ...values })).rejects.toThrow(refusal);
});

test("an AWS group is all spot unless it says otherwise, and takes a task's name in either spelling", async () => {
  const { spec, send } = await open("elastigroup-aws");
  const made = await send({
    ...spec,
    spotPercentage: undefined,
    scheduledTasks: [{ taskType: "backupAmi", frequency: "daily" }],
  });
  expect(made.get("elastigroup")).toMatchObject({
    spotPercentage: 100,
    scheduledTasks: [{ taskType: "backup_ami" }],
  });
});

test("instance store needs an EBS disk beside it", async () => {
  const { blueprint, spec, send } = await open("elastigroup-aws");
  const alone = { ...spec, ephemeralBlockDevices: [{ deviceName: "/dev/sdb", virtualName: "ephemeral0" }] };
  expect(blueprint.read(alone).issues).toMatchObject([{ code: "needsEbsDevice" }]);
  expect((await send(alone)).get("elastigroup").ephemeralBlockDevices).toBeUndefined();
});

test("an addon's configuration is sent as Go would write it", async () => {
  const { spec, blueprint } = await open("ack-cluster");
  const laterAddons = [{ name: "metrics-server", config: '{ "url": "a?b&c", "on": [2, 1] }' }];
  const { resources } = blueprint.program(blueprint.read({ ...spec, laterAddons }).values, {
    id: "a",
    name: "a",
  });
  expect(resources.at(-1).inputs.config).toBe(String.raw`{"on":[2,1],"url":"a?b\u0026c"}`);
});

test("a spot node is quoted for the protection that it gets, and a bare machine on a disk that it takes", async () => {
  const { blueprint, spec, catalog } = await open("ehpc-cluster-v2");
  const quoted = async (duration) => {
    const computeNodes = [{ instanceType: "ecs.c7.xlarge", spotStrategy: "SpotAsPriceGo", duration }];
    const [{ machine }] = await blueprint.price(
      blueprint.read({ ...spec, queues: [{ queueName: "q", computeNodes }] }).values,
      catalog,
    );
    return Number((await catalog.quote(machine)).instanceAmount);
  };
  expect((await quoted(0)) / (await quoted(undefined))).toBeCloseTo(0.9, 1);
  expect(await catalog.quote({ instanceType: "ecs.c7.xlarge" })).toMatchObject({ instanceAmount: "0.8" });
});

test("a region that the provider does not know is left to the cloud", () => {
  const { inputs } = providerOf("alibaba", {}, "xx-new-1");
  const tenant = sandbox.tenant(sandbox.issueCredentials("alibaba"));
  expect(() => sandboxCloud("alibaba").provider.place({ region: "xx-new-1" }, tenant)).toThrow(
    "Invalid Alibaba Cloud region",
  );
  expect(() => sandboxCloud("alibaba").provider.place(inputs, tenant)).toThrow("does not exist");
});

test.each([
  ["elastigroup-aws", { shareBy: "percentage" }, { spotPercentage: 0 }],
  [
    "elastigroup-aws",
    { scheduledTasks: [{ taskType: "backupAmi" }] },
    { scheduledTasks: [{ taskType: "backup_ami" }] },
  ],
  ["elastigroup-gcp", { shareBy: "percentage" }, { preemptiblePercentage: 100 }],
  [
    "elastigroup-azure",
    { shareBy: "percentage", spotPercentage: 40 },
    { spotPercentage: 40, revertToSpot: { performAt: "always" } },
  ],
  [
    "ehpc-cluster-v2",
    { managerNode: { spotStrategy: "SpotAsPriceGo" } },
    { managerNode: { spotStrategy: "SpotAsPriceGo", duration: 0 } },
  ],
])("%s: a version 1 spec with %j comes to say what it built", async (id, stored, stated) => {
  const { migrate, specVersion } = await loadBlueprint(id);
  expect(migrate(stored, 1)).toEqual({ ...stored, ...stated });
  expect(migrate(stored, specVersion)).toEqual(stored);
});
