import { difference } from "es-toolkit";
import { expect, test } from "vitest";
import { readSpecs } from "../read-file";

const read = (document) => readSpecs(JSON.stringify({ format_version: "1.2", ...document }));
const named = (address) => {
  const [, type, name] = /(\w+)\.(\w+)(\[\d+\])?$/.exec(address);
  return { address, type, name, mode: "managed" };
};
const refs = (...references) => ({ references });

test("reads a state, with its modules and without its secrets", async () => {
  const pool = {
    ...named("module.pools.alicloud_cs_kubernetes_node_pool.gpu"),
    values: {
      id: "c-1:np-1",
      cluster_id: "c-1",
      desired_size: "2",
      period: 0,
      tags: { a: "Planted", b: "1" },
    },
    sensitive_values: { tags: { a: true } },
  };
  const data = { ...named("data.alicloud_cs_managed_kubernetes.all"), mode: "data", values: {} };
  const specs = await read({
    values: { root_module: { resources: [data], child_modules: [{ resources: [pool] }] } },
  });
  expect(specs).toMatchObject([
    {
      name: "gpu",
      spec: { clusterId: "c-1", desiredSize: 2, tags: [{ key: "a" }, { key: "b", value: "1" }] },
    },
  ]);
  expect(JSON.stringify(specs)).not.toContain("Planted");
});

test("reads a plan, and asks only for what the configuration sets and the plan does not know", async () => {
  const CLUSTER = "alicloud_cs_managed_kubernetes.k8s";
  const blocks = [
    ["alicloud_vpc.main", { cidr_block: "10.8.0.0/16" }, {}, {}],
    [
      "alicloud_vswitch.nodes[0]",
      { cidr_block: "10.8.1.0/24", zone_id: "cn-beijing-a" },
      { vpc_id: true },
      { vpc_id: refs("alicloud_vpc.main.id", "alicloud_vpc.main") },
    ],
    [
      CLUSTER,
      {
        vswitch_ids: [null],
        pod_cidr: "10.9.0.0/16",
        service_cidr: "172.21.0.0/20",
        slb_internet_enabled: false,
      },
      { vswitch_ids: [true], version: true, name: true },
      { vswitch_ids: refs("alicloud_vswitch.nodes"), name: refs("random_pet.name.id", "random_pet.name") },
    ],
    [
      "alicloud_cs_kubernetes_addon.dns",
      { name: "coredns" },
      { cluster_id: true },
      { cluster_id: refs(`${CLUSTER}.id`, CLUSTER) },
    ],
    ["alicloud_cs_kubernetes_node_pool.deleted", null, {}, {}],
  ];
  const specs = await read({
    variables: { place: { value: "cn-beijing" }, token: { value: "Planted" } },
    planned_values: {},
    resource_changes: blocks.map(([address, after, unknown]) => ({
      ...named(address),
      change: { after, after_unknown: { id: true, ...unknown }, after_sensitive: {} },
    })),
    configuration: {
      provider_config: { alicloud: { expressions: { region: refs("var.place") } } },
      root_module: {
        resources: blocks.map(([address, , , expressions]) => ({
          address: address.replace("[0]", ""),
          provider_config_key: "alicloud",
          expressions,
        })),
      },
    },
  });
  expect(specs).toMatchObject([
    {
      region: "cn-beijing",
      questions: [{ field: "name", dependsOn: "random_pet.name.id" }],
      notes: [{ code: "dependsOn" }],
      spec: {
        vpcCidr: "10.8.0.0/16",
        newVswitches: [{ zoneId: "cn-beijing-a", cidrBlock: "10.8.1.0/24" }],
        slbInternetEnabled: false,
        laterAddons: [{ name: "coredns" }],
      },
    },
  ]);
  expect(JSON.stringify(specs)).not.toContain("Planted");
});

test.for([
  ["alicloud_cs_kubernetes_node_pool.gpu", { taints: true, management: true, image_id: true }, ["taints"]],
  ["volcengine_ecs_instance.web", { data_volumes: true, secondary_network_interfaces: true }, []],
])(
  "%s asks for rows that a plan cannot count, unless the provider computes them",
  async ([address, unknown, asked]) => {
    const questionsWith = async (marks) => {
      const [{ questions }] = await read({
        resource_changes: [{ ...named(address), change: { after: { tags: null }, after_unknown: marks } }],
      });
      return questions.map(({ field }) => field);
    };
    expect(difference(await questionsWith(unknown), await questionsWith({}))).toEqual(asked);
  },
);
