import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readSpecs } from "./read-file";

const [yaml, request, terraform] = ["instances.yaml", "create-node-pool.json", "main.tf"].map((name) =>
  readFileSync(`test/fixtures/${name}`, "utf8"),
);
const faultsIn = (text) =>
  readSpecs(text).then(
    () => expect.unreachable("It was read"),
    ({ problem }) => problem.issues ?? problem.code,
  );
const one = async (document) => (await readSpecs(JSON.stringify(document)))[0];
const notesOf = ({ notes }, ...codes) =>
  notes.filter(({ code }) => codes.includes(code)).map(({ path }) => path);

test.each([
  ["as it is", yaml],
  [
    "copied from a web page",
    `\`\`\`yaml\n${yaml.replace(/^ +|: /gm, (spaces) => spaces.replaceAll(" ", "\u00A0"))}\`\`\`\n`,
  ],
  ["with a BOM and CRLF", `\uFEFF${yaml.replaceAll("\n", "\r\n")}`],
  [
    "in other letter case, with a decimal comma",
    yaml
      .replace("SpotWithPriceLimit", "spotwithpricelimit")
      .replace("1.50", "1,50")
      .replace("volcengine-ecs", "Volcengine-ECS"),
  ],
])("reads a spec file %s", async (_how, text) => {
  const [file] = await readSpecs(text);
  expect(file.notes).toEqual([]);
  expect(file).toMatchObject({
    name: "render",
    region: "cn-shanghai",
    spec: {
      instanceCount: 4,
      description: "渲染 nodes",
      spotStrategy: "SpotWithPriceLimit",
      spotPriceLimit: "1.50",
      tags: [{ key: "release", value: "1.30" }],
      userData: "#!/bin/sh\necho hi\n",
    },
  });
});

test.each([
  ["instanceCount: 4", "instanceCount: 400", { line: 7, path: "spec.instanceCount", code: "maxValue" }],
  ["instanceCount: 4", "instanceCuont: 4", { line: 7, path: "spec.instanceCuont", code: "unknownField" }],
  ["instanceCount: 4", "instanceCount: 4\n  instanceCount: 5", { line: 8, code: "syntax" }],
  ["100.0/24", "100.1/24", { line: 18, path: "spec.sshSources.0", code: "cidrHostBits" }],
  ["volcengine-ecs", "abacus", { line: 1, code: "oneOf" }],
  ["specVersion: 1", "specVersion: 2", { line: 2, code: "newerSpec" }],
  ["region:", "regoin:", { line: 4, path: "regoin", code: "unknownField" }],
  ["lab-key", "*nowhere", { code: "syntax" }],
  [yaml, "just some words", { code: "notASpecFile" }],
])("refuses a file in which %j became %j", async (from, to, issue) => {
  expect(await faultsIn(yaml.replace(from, to))).toMatchObject([issue]);
});

test("says which values it leaves out", async () => {
  const [file] = await readSpecs(
    `${yaml.replace("SpotWithPriceLimit", "NoSpot")}  password: Planted-Secret-3\n`,
  );
  expect(file.notes.map(({ line, code }) => [line, code])).toEqual([
    [10, "doesNotApply"],
    [19, "secretLeftOut"],
  ]);
  expect(JSON.stringify(file)).not.toMatch(/Planted|1\.50/);
});

test.each([
  ["over 20 MB", () => "集".repeat(7_000_000), "fileTooLarge"],
  ["of YAML over 1 MB", () => "集".repeat(400_000), [{ code: "yamlTooLarge" }]],
  ["with aliases without end", () => `spec:\n- &a b\n${"- *a\n".repeat(101)}`, [{ code: "tooManyAliases" }]],
  ["nested without end", () => "[".repeat(200_000), [{ code: "tooComplex" }]],
  [
    "whose locals double without end",
    () =>
      `locals {\n${Array.from({ length: 40 }, (_, n) => `a${n} = [local.a${n + 1}, local.a${n + 1}]`).join("\n")}\n}\nresource "volcengine_ecs_instance" "b" { c = local.a0 }`,
    [{ code: "tooComplex" }],
  ],
  ["of Terraform with a fault", () => terraform.replace('"c-123"', '"c-123'), [{ code: "syntax", line: 29 }]],
  [
    "with nothing that a blueprint holds",
    () => 'resource "aws_vpc" "main" {}',
    [{ code: "nothingToLoad", params: { types: "aws_vpc" } }],
  ],
])("refuses a file %s", async (_how, text, fault) => {
  expect({ fault: await faultsIn(text()) }).toMatchObject({ fault });
});

test("counts the notes beyond the first hundred, and keeps the faults", async () => {
  const extra = Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`key${n}`, 1]));
  const { notes } = await one({ scaling_group: { ...extra, system_disk_size: 5 } });
  expect(notes).toHaveLength(101);
  expect(notes).toContainEqual(expect.objectContaining({ code: "minValue" }));
  expect(notes.at(-1).code).toBe("moreIssues");
});

test("keeps a number in a spec file of JSON as it is written", async () => {
  const [{ spec }] = await readSpecs('{ "blueprint": "volcengine-ecs", "spec": { "description": 1.30 } }');
  expect(spec.description).toBe("1.30");
});

test("reads ACK's CreateClusterNodePool body, and names what it has no field for", async () => {
  const [file] = await readSpecs(request);
  expect(file.notes.filter(({ code }) => code === "notTaken")).toMatchObject([
    { path: "scaling_group.enable_high_density_mode", code: "notTaken", line: expect.any(Number) },
  ]);
  expect(file.spec).toMatchObject({
    nodePoolName: "spot-workers",
    sizing: "autoscaling",
    scalingConfig: { minSize: 0, maxSize: 12, type: "spot" },
    spotPriceLimits: [{ instanceType: "ecs.c7.2xlarge", priceLimit: "0.90" }],
    onDemandBaseCapacity: 0,
    dataDisks: [{ size: 200, name: "scratch", autoFormat: "true", mountTarget: "/scratch" }],
    keyName: "lab-key",
    installCloudMonitor: false,
    runtimeName: "containerd",
    userData: "#!/bin/sh\necho hi\n",
    kubeletConfiguration: { kubeApiQps: 20, evictionHard: [{ key: "memory.available", value: "300Mi" }] },
    management: { enable: true, maxUnavailable: 2 },
  });
});

test("a fault in that body is named by the body's own path and line, and its value is kept for the wizard", async () => {
  const text = request.replace('"system_disk_size": 120', '"system_disk_size": 5');
  const line = text.split("\n").findIndex((row) => row.includes("system_disk_size")) + 1;
  const [{ spec, notes }] = await readSpecs(text);
  expect(notes).toContainEqual(
    expect.objectContaining({ path: "scaling_group.system_disk_size", code: "minValue", line }),
  );
  expect(spec.systemDiskSize).toBe(5);
});

test("reads that body with comments, beside its cluster's id, in a reply, and with the old size", async () => {
  const body = JSON.parse(request);
  const { spec } = await one(body);
  const [commented] = await readSpecs(
    `\uFEFF// A pool\r\n${request.replaceAll(",\n", ", // see https://example.com\r\n")}`,
  );
  expect(commented.spec).toEqual(spec);
  expect((await one({ ClusterId: "c-1", body })).spec).toEqual({ ...spec, clusterId: "c-1" });
  expect((await readSpecs(JSON.stringify({ nodepools: [body, body] }))).map((pool) => pool.spec)).toEqual([
    spec,
    spec,
  ]);
  expect((await one({ count: 3, scaling_group: {} })).spec).toMatchObject({
    sizing: "fixed",
    desiredSize: 3,
  });
  const both = await one({ count: 3, scaling_group: { desired_size: 5 } });
  expect([both.spec.desiredSize, notesOf(both, "givenTwice")]).toEqual([5, ["count"]]);
});

test("reads Spot's own JSON for each of its clouds", async () => {
  const common = { name: "web", capacity: { minimum: 1, maximum: 6, target: 2 } };
  const sizes = { minSize: 1, maxSize: 6, desiredCapacity: 2 };
  const aws = await one({
    group: {
      ...common,
      region: "us-west-2",
      strategy: { risk: 80, availabilityVsCost: "costOriented", spinUpTime: 5 },
      compute: {
        product: "Linux/UNIX",
        instanceTypes: { ondemand: "m5.xlarge", spot: ["m5.xlarge", "c5.xlarge"] },
        availabilityZones: [{ name: "us-west-2a", subnetIds: ["subnet-1"] }],
        launchSpecification: {
          imageId: "ami-12345678",
          securityGroupIds: ["sg-1"],
          keyPair: "lab",
          userData: btoa("#!/bin/sh\n"),
          tags: [{ tagKey: "a", tagValue: "b" }],
          blockDeviceMappings: [{ deviceName: "/dev/xvda", ebs: { volumeSize: 50 } }],
        },
      },
      scaling: {
        up: [
          {
            policyName: "busy",
            metricName: "CPUUtilization",
            namespace: "AWS/EC2",
            threshold: 80,
            action: { type: "adjustment", adjustment: "1" },
          },
        ],
      },
    },
  });
  expect(aws).toMatchObject({
    blueprintId: "elastigroup-aws",
    region: "us-west-2",
    spec: {
      ...sizes,
      spotPercentage: 80,
      orientation: "costOriented",
      instanceTypesOndemand: "m5.xlarge",
      instanceTypesSpots: ["m5.xlarge", "c5.xlarge"],
      subnetIds: ["subnet-1"],
      securityGroups: ["sg-1"],
      keyName: "lab",
      userData: "#!/bin/sh\n",
      tags: [{ key: "a", value: "b" }],
      ebsBlockDevices: [{ volumeSize: 50 }],
      scalingUpPolicies: [{ actionType: "adjustment", adjustment: expect.anything() }],
    },
  });
  expect(notesOf(aws, "notTaken")).toEqual(["group.strategy.spinUpTime"]);

  const gcp = await one({
    group: {
      ...common,
      strategy: { onDemandCount: 1 },
      compute: {
        availabilityZones: ["us-central1-a"],
        instanceTypes: { ondemand: "n2-standard-4", preemptible: ["n2-standard-4"] },
        launchSpecification: {
          metadata: [{ key: "a", value: "b" }],
          disks: [{ boot: true, initializeParams: { sourceImage: "debian" } }],
        },
      },
    },
  });
  expect(gcp).toMatchObject({
    blueprintId: "elastigroup-gcp",
    spec: {
      ...sizes,
      shareBy: "count",
      ondemandCount: 1,
      instanceTypesPreemptibles: ["n2-standard-4"],
      metadatas: [{ key: "a" }],
      disks: [{ initializeParams: { sourceImage: "debian" } }],
    },
  });

  const azure = await one({
    group: {
      ...common,
      region: "eastus",
      resourceGroupName: "lab",
      strategy: { spotPercentage: 50, fallbackToOd: false },
      compute: {
        os: "Linux",
        vmSizes: { odSizes: ["standard_d2s_v3"], spotSizes: ["standard_d2s_v3"] },
        launchSpecification: {
          image: { custom: { name: "base", resourceGroupName: "lab" } },
          login: { userName: "lab", password: "Planted-Secret-2" },
        },
      },
    },
  });
  expect(azure).toMatchObject({
    blueprintId: "elastigroup-azure",
    spec: {
      ...sizes,
      fallbackToOnDemand: false,
      loginMethod: "password",
      userName: "lab",
      images: { customs: { imageName: "base" } },
    },
  });
  expect([...notesOf(gcp, "notTaken"), ...notesOf(azure, "notTaken")]).toEqual([]);
  expect(JSON.stringify(azure)).not.toContain("Planted");
});

test.each([
  ["as it is", terraform],
  ["with a BOM and CRLF", `\uFEFF${terraform.replaceAll("\n", "\r\n")}`],
])("reads Terraform %s, and asks for what depends on something else", async (_how, text) => {
  const [pool, ...others] = await readSpecs(text);
  expect(others).toEqual([]);
  expect(pool).toMatchObject({
    blueprintId: "ack-node-pool",
    name: "spot-workers",
    region: "cn-shanghai",
    spec: {
      nodePoolName: "genomics-workers",
      instanceTypes: ["ecs.c7.2xlarge", "ecs.g7.2xlarge"],
      desiredSize: 3,
      loginMethod: "password",
      userData: "#!/bin/sh\necho genomics ${HOME}\n",
      dataDisks: [{ size: 200 }],
    },
  });
  expect(pool.questions).toEqual(
    expect.arrayContaining([
      { field: "vswitchIds", dependsOn: "alicloud_vswitch.main.id" },
      { field: "tags.1.value", dependsOn: "var.team" },
    ]),
  );
  expect(
    notesOf(pool, "notTaken", "secretLeftOut")
      .map((path) => path.split(".").at(-1))
      .sort(),
  ).toEqual(["lifecycle", "password"]);
  expect(pool.notes.at(-1)).toMatchObject({ code: "otherResources", params: { types: "alicloud_vswitch" } });
  expect(JSON.stringify(pool)).not.toContain("Planted");
});

test("reads a Terraform state, with each queue in its cluster and no secret", async () => {
  const resource = (type, attributes, sensitive = []) => ({
    mode: "managed",
    type,
    name: "main",
    instances: [
      { attributes, sensitive_attributes: sensitive.map((value) => [{ type: "get_attr", value }]) },
    ],
  });
  const specs = await readSpecs(
    JSON.stringify({
      version: 4,
      outputs: { key: { value: "Planted-1" } },
      resources: [
        resource("alicloud_ehpc_cluster_v2", {
          id: "ehpc-1",
          cluster_vpc_id: "vpc-1",
          cluster_vswitch_id: "vsw-1",
          cluster_credentials: [{ password: "Planted-2", key_pair_name: "" }],
          manager: [{ manager_node: [{ instance_type: "ecs.c7.large", image_id: "m-1" }] }],
        }),
        resource("alicloud_ehpc_queue", {
          id: "ehpc-1:work",
          cluster_id: "ehpc-1",
          queue_name: "work",
          max_count: 8,
        }),
        resource(
          "volcengine_ecs_instance",
          {
            id: "i-1",
            instance_type: "ecs.g3i.large",
            user_data: "Planted-3",
            password: "Planted-4",
            kube_config: "Planted-5",
          },
          ["user_data"],
        ),
        resource("spotinst_elastigroup_aws", { id: "sig-1", region: "us-east-1", user_data: "a".repeat(40) }),
      ],
    }),
  );
  expect(specs).toMatchObject([
    {
      blueprintId: "ehpc-cluster-v2",
      spec: {
        loginMethod: "password",
        vpcSource: "existing",
        vswitchId: "vsw-1",
        imageId: "m-1",
        queues: [{ queueName: "work", maxCount: 8 }],
      },
    },
    { blueprintId: "elastigroup-aws", region: "us-east-1" },
    { blueprintId: "volcengine-ecs", spec: { instanceCount: 1 } },
  ]);
  expect(notesOf(specs[1], "onlyHash")).toEqual(["spotinst_elastigroup_aws.main.user_data"]);
  expect(JSON.stringify(specs)).not.toContain("Planted");
});

test("reads a Pulumi stack export, without its secrets", async () => {
  const secret = {
    "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270",
    plaintext: '"Planted"',
  };
  const loaded = await one({
    version: 3,
    deployment: {
      resources: [
        {
          urn: "urn:p",
          id: "1",
          custom: true,
          type: "pulumi:providers:volcengine",
          inputs: { region: "cn-beijing" },
        },
        {
          urn: "urn:pulumi:a::b::c::render",
          id: "i-1",
          custom: true,
          type: "volcengine:ecs/instance:Instance",
          provider: "urn:p::1",
          inputs: {
            __defaults: [],
            instanceType: "ecs.g3i.large",
            subnetId: "subnet-1",
            userData: secret,
            password: secret,
          },
        },
      ],
    },
  });
  expect(loaded).toMatchObject({
    blueprintId: "volcengine-ecs",
    name: "render",
    region: "cn-beijing",
    spec: { instanceType: "ecs.g3i.large", subnetSource: "existing", subnetId: "subnet-1" },
  });
  expect(notesOf(loaded, "secretLeftOut", "notTaken")).toEqual(["render.userData", "render.password"]);
  expect(JSON.stringify(loaded)).not.toContain("Planted");
});

test("a spec file may leave out a required group as a whole, but not a part of one", async () => {
  const file = (spec) => ({ blueprint: "ehpc-cluster-v2", specVersion: 2, spec });
  expect((await one(file({ idleInterval: 15 }))).spec).toMatchObject({ idleInterval: 15 });
  expect(await faultsIn(JSON.stringify(file({ managerNode: { enableHt: false } })))).toMatchObject([
    { path: "spec.managerNode.instanceType", code: "required" },
  ]);
});
