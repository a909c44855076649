import { describe, expect, test } from "vitest";
import { loadBlueprint } from "../registry";
import { readSpecs } from "./read-file";

const block = (type, body, name = "main") => `resource "${type}" "${name}" {\n${body}\n}\n`;
const POOL = "alicloud_cs_kubernetes_node_pool";
const CLUSTER = "alicloud_cs_managed_kubernetes";
const pool = (body) => block(POOL, `cluster_id = "c-1"\nvswitch_ids = ["vsw-1"]\n${body}`);
const sizedPool = (body) => pool(`instance_types = ["ecs.c7.large"]\ndesired_size = 1\n${body}`);
const cluster = (body) => block(CLUSTER, `service_cidr = "172.21.0.0/20"\n${body}`, "k8s");
const first = async (...parts) => (await readSpecs(parts.join("\n")))[0];
const asked = ({ questions }) =>
  Object.fromEntries(questions.map(({ field, dependsOn }) => [field, dependsOn]));
const codesOf = ({ notes }) => notes.map(({ code }) => code);

describe("what is not known is a question, with nothing filled in", () => {
  test("a region", async () => {
    const provider = 'provider "alicloud" { region = var.place }';
    const open = await first(provider, sizedPool(""));
    expect([open.region, asked(open)]).toEqual([undefined, { region: "var.place" }]);
    const known = await first(provider, 'variable "place" { default = "cn-beijing" }', sizedPool(""));
    expect([known.region, known.questions]).toEqual(["cn-beijing", []]);
  });

  test("whether a pool scales", async () => {
    const text = sizedPool('scaling_config {\nenable = var.tier == "prod"\nmin_size = 1\nmax_size = 4\n}');
    const sizing = async (tier) => (await first(`variable "tier" { default = "${tier}" }`, text)).spec.sizing;
    expect([await sizing("prod"), await sizing("dev")]).toEqual(["autoscaling", "fixed"]);
    const open = await first(text);
    expect(asked(open)).toEqual({ sizing: "var.tier" });
    expect(open.spec.sizing).toBeUndefined();
    // Either answer finds its values.
    expect(open.spec).toMatchObject({ desiredSize: 1, scalingConfig: { minSize: 1, maxSize: 4 } });
    expect(codesOf(open)).not.toContain("doesNotApply");
  });

  test("a number inside a block, and a list with one open word", async () => {
    const open = await first(
      pool(
        'instance_types = [var.first, "ecs.c7.large"]\nscaling_config {\nmin_size = var.low\nmax_size = var.high\n}',
      ),
    );
    expect(asked(open)).toEqual({
      instanceTypes: "var.first",
      "scalingConfig.minSize": "var.low",
      "scalingConfig.maxSize": "var.high",
    });
    expect([open.spec.instanceTypes, open.spec.scalingConfig]).toEqual([undefined, {}]);
    expect(codesOf(open)).toEqual(["dependsOn", "dependsOn", "dependsOn", "needsPlan"]);
  });

  test("further rows beside a written one", async () => {
    const text = sizedPool(
      'taints { key = "a" }\ndynamic "taints" {\nfor_each = var.more\ncontent { key = taints.value }\n}',
    );
    const open = await first(text);
    expect([open.spec.taints, asked(open)]).toEqual([
      [{ key: "a", effect: "NoSchedule" }],
      { "taints.1": "var.more" },
    ]);
    const known = await first('variable "more" { default = ["b", "c"] }', text);
    expect(known.spec.taints.map(({ key }) => key)).toEqual(["a", "b", "c"]);
  });

  test("a term in another unit than the blueprint's", async () => {
    const term = (unit) =>
      first(sizedPool(`instance_charge_type = "PrePaid"\nperiod = 2\nperiod_unit = "${unit}"`));
    expect(await term("Month")).toMatchObject({ spec: { period: 2 }, questions: [], notes: [] });
    const weeks = await term("Week");
    expect([weeks.spec.period, asked(weeks)]).toEqual([undefined, { period: 'period_unit = "Week"' }]);
  });

  test("a secret in a field that takes none, and a script that is no text", async () => {
    const open = await first(
      'variable "size" {\ndefault = 4242\nsensitive = true\n}',
      sizedPool('system_disk_size = var.size\nuser_data = "H4sIAAAAAAAAA0tNzshXyMjkAgBFkBRjCAAAAA=="'),
    );
    expect(Object.keys(asked(open)).sort()).toEqual(["systemDiskSize", "userData"]);
    expect(JSON.stringify(open)).not.toMatch(/4242|H4sI/);
  });

  test("but not a value that does not apply", async () => {
    const loaded = await first(sizedPool("period = var.months"));
    expect([loaded.questions, codesOf(loaded)]).toEqual([[], ["doesNotApply"]]);
  });
});

describe("a value is carried over exactly", () => {
  test("in a script", async () => {
    const { spec } = await first(sizedPool("user_data = <<-EOT\n  curl -w %%{name} $${HOME} \\n\n  EOT"));
    expect(spec.userData).toBe("curl -w %{name} ${HOME} \\n\n");
  });

  test("in a script that holds YAML", async () => {
    const { spec } = await first("# A pool", sizedPool("user_data = <<EOT\nspec:\n  a: 1\nEOT"));
    expect(spec.userData).toBe("spec:\n  a: 1\n");
  });

  test("in a tag named key", async () => {
    const { spec } = await first(sizedPool('tags = { key = "a", value = "b", team = "c" }'));
    expect(spec.tags).toEqual([
      { key: "key", value: "a" },
      { key: "team", value: "c" },
      { key: "value", value: "b" },
    ]);
  });

  test.each([
    ["k8s", "k8s"],
    ["gpuWorkers_v2", "gpu-workers-v2"],
  ])("in the label %s", async (label, name) => {
    expect((await first(block(POOL, "", label))).name).toBe(name);
  });
});

describe("what a file leaves out takes the provider's default", () => {
  test("for a cluster", async () => {
    const { spec } = await first(cluster('vswitch_ids = ["vsw-1"]\npod_cidr = "10.1.0.0/16"'));
    expect(spec).toMatchObject({ slbInternetEnabled: true, newNatGateway: true, nodeCidrMask: 24 });
  });

  test("for a pool, which needs no login", async () => {
    const loaded = await first(sizedPool("data_disks { size = 50 }"));
    expect(loaded).toMatchObject({
      spec: { loginMethod: "none", multiAzPolicy: "PRIORITY", dataDisks: [{ category: "cloud_efficiency" }] },
      notes: [],
    });
    expect((await loadBlueprint("ack-node-pool")).read(loaded.spec).issues).toEqual([]);
  });

  test("for a group on AWS", async () => {
    const share = async (body) => (await first(block("spotinst_elastigroup_aws", body))).spec;
    expect(await share("")).toMatchObject({ shareBy: "percentage", spotPercentage: 0 });
    expect(await share("ondemand_count = 0")).toMatchObject({ shareBy: "count", ondemandCount: 0 });
  });

  test("for a subscription on Volcengine", async () => {
    const { spec } = await first(block("volcengine_ecs_instance", 'instance_charge_type = "PrePaid"'));
    expect(spec).toMatchObject({ period: 12, autoRenew: true });
  });

  test("and is asked for where the provider has none", async () => {
    const loaded = await first(block("spotinst_elastigroup_gcp", "desired_capacity = 1"));
    expect(asked(loaded)).toMatchObject({ preemptiblePercentage: "", maxSize: "" });
    expect([loaded.spec.preemptiblePercentage, loaded.spec.maxSize]).toEqual([undefined, undefined]);
  });
});

describe("a cluster", () => {
  const terway = (more) => cluster(`vswitch_ids = ["vsw-1"]\npod_vswitch_ids = ["vsw-2"]\n${more}`);
  const addon = (name, more = "") =>
    block("alicloud_cs_kubernetes_addon", `cluster_id = ${CLUSTER}.k8s.id\nname = "${name}"\n${more}`, name);
  const config = 'config = jsonencode({ IPVlan = "true" })';
  const configured = [{ name: "terway-eniip", config: '{"IPVlan":"true"}' }];

  test.each([
    ["alone", terway('addons { name = "terway-eniip" }'), [{ name: "terway-eniip" }]],
    ["with its config", terway(`addons {\nname = "terway-eniip"\n${config}\n}`), configured],
    ["as a resource", terway("") + addon("terway-eniip", config), configured],
  ])("takes the addon terway-eniip %s", async (_how, text, addons) => {
    const blueprint = await loadBlueprint("ack-cluster");
    const { values, issues } = blueprint.read({ ...(await first(text)).spec, vpcId: "vpc-1" });
    expect(issues.filter(({ warning }) => !warning)).toEqual([]);
    const { resources } = blueprint.program(values, { id: "1", name: "a", region: "cn-beijing" });
    expect(resources.map(({ inputs }) => inputs.addons)).toEqual([addons]);
  });

  test("has no addon whose count is 0, and asks for one whose count is open", async () => {
    const text = terway("") + addon("never", "count = 0") + addon("once", "count = 1");
    expect((await first(text)).spec.laterAddons).toEqual([{ name: "once" }]);
    const open = await first(text, addon("maybe", "count = var.wanted ? 1 : 0"));
    expect([open.spec.laterAddons, asked(open)["laterAddons.1"]]).toEqual([[{ name: "once" }], "var.wanted"]);
  });

  test("gives its workers to a pool", async () => {
    const [main, workers] = await readSpecs(
      cluster(`
        worker_vswitch_ids = ["vsw-1"]
        pod_cidr = "10.1.0.0/16"
        worker_instance_types = ["ecs.c7.large"]
        worker_number = 3
        worker_disk_size = 80
        key_name = "lab"
        worker_data_disks { size = "100" }`),
    );
    expect(codesOf(main)).toEqual(["notGiven"]);
    expect(workers).toMatchObject({
      blueprintId: "ack-node-pool",
      name: "k8s-workers",
      questions: [{ field: "clusterId", dependsOn: `${CLUSTER}.k8s.id` }],
      spec: {
        vswitchIds: ["vsw-1"],
        instanceTypes: ["ecs.c7.large"],
        desiredSize: 3,
        systemDiskSize: 80,
        keyName: "lab",
        dataDisks: [{ size: 100 }],
      },
    });
  });

  const switches = (name, offset) =>
    block(
      "alicloud_vswitch",
      `count = length(local.zones)
       vpc_id = alicloud_vpc.main.id
       zone_id = local.zones[count.index]
       cidr_block = cidrsubnet(alicloud_vpc.main.cidr_block, 8, count.index + ${offset})`,
      name,
    );
  const network = [
    'locals { zones = ["cn-beijing-a", "cn-beijing-b"] }',
    block("alicloud_vpc", 'cidr_block = "10.8.0.0/16"\nenable_ipv6 = true'),
    switches("nodes", 0),
    switches("pods", 10),
  ];

  test("makes its own VPC and vSwitches anew", async () => {
    const loaded = await first(
      ...network,
      cluster(`vswitch_ids = split(",", join(",", alicloud_vswitch.nodes.*.id))
               pod_vswitch_ids = reverse(alicloud_vswitch.pods[*].id)`),
    );
    expect(loaded.spec).toMatchObject({
      vpcSource: "new",
      vpcCidr: "10.8.0.0/16",
      newVswitches: [
        { zoneId: "cn-beijing-a", cidrBlock: "10.8.0.0/24", podCidrBlock: "10.8.10.0/24" },
        { zoneId: "cn-beijing-b", cidrBlock: "10.8.1.0/24", podCidrBlock: "10.8.11.0/24" },
      ],
    });
    expect(loaded.notes).toEqual([{ path: "alicloud_vpc.main.enable_ipv6", code: "notTaken" }]);
  });

  test("of E-HPC does too, and the next one in that network asks for it", async () => {
    const hpc = (name) =>
      block("alicloud_ehpc_cluster_v2", "cluster_vswitch_id = alicloud_vswitch.nodes[1].id", name);
    const [one, other] = await readSpecs([...network, hpc("a"), hpc("b")].join("\n"));
    expect(one.spec).toMatchObject({
      vpcSource: "new",
      vpcCidr: "10.8.0.0/16",
      vswitchCidr: "10.8.1.0/24",
      zoneId: "cn-beijing-b",
    });
    expect(asked(other).vswitchId).toBe("alicloud_vswitch.nodes[1].id");
  });
});

test("copies of an instance are one spec while they differ only in name", async () => {
  const copies = (more) => readSpecs(block("volcengine_ecs_instance", `count = 2\n${more}`));
  expect(await copies('instance_name = "n${count.index}"')).toMatchObject([
    { name: "main", spec: { instanceCount: 2, instanceNames: ["n0", "n1"] } },
  ]);
  expect(await copies("system_volume_size = 40 * (count.index + 1)")).toMatchObject([
    { name: "main-0", spec: { instanceCount: 1, systemVolumeSize: 40 } },
    { name: "main-1", spec: { instanceCount: 1, systemVolumeSize: 80 } },
  ]);
  expect(asked(await first(block("volcengine_ecs_instance", "count = var.n"))).instanceCount).toBe("var.n");
});
