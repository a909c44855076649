import { expect, test } from "vitest";
import { readSpecs } from "./read-file";

async function load(file) {
  const [{ spec, notes }] = await readSpecs(typeof file === "string" ? file : JSON.stringify(file));
  return { spec, notTaken: notes.filter(({ code }) => code === "notTaken").map(({ path }) => path) };
}

test.each([
  [
    "ack-node-pool",
    1,
    { keepInstanceName: false, kubeletConfiguration: { serverTlsBootstrap: true } },
    ["spec.keepInstanceName", "spec.kubeletConfiguration.serverTlsBootstrap"],
  ],
  [
    "elastigroup-gcp",
    2,
    { disks: [{ boot: true, initializeParams: { sourceImage: "debian", diskSizeGb: 50 } }] },
    ["spec.disks.0.initializeParams.diskSizeGb"],
  ],
  [
    "elastigroup-azure",
    2,
    { secrets: [{ sourceVaults: [{ name: "v" }] }] },
    ["spec.secrets.0.sourceVaults.0.name"],
  ],
])(
  "%s: a spec file of version %i opens, and names what it loses",
  async (blueprint, specVersion, old, paths) => {
    const { spec, notTaken } = await load({ blueprint, specVersion, spec: old });
    expect(notTaken).toEqual(paths);
    expect(JSON.stringify(spec)).not.toMatch(/keepInstanceName|kubeletConfiguration|diskSizeGb|secrets/);
  },
);

test.each([
  ["alicloud_cs_kubernetes_node_pool", "keep_instance_name = false", "keep_instance_name"],
  [
    "alicloud_cs_kubernetes_node_pool",
    "kubelet_configuration { server_tls_bootstrap = true }",
    "kubelet_configuration.server_tls_bootstrap",
  ],
  [
    "spotinst_elastigroup_gcp",
    "disk {\ninitialize_params { disk_size_gb = 50 }\n}",
    "disk.0.initialize_params.disk_size_gb",
  ],
  ["spotinst_elastigroup_azure_v3", 'secret {\nsource_vault { name = "v" }\n}', "secret"],
])("a Terraform %s with %j gets a note", async (type, body, path) => {
  expect((await load(`resource "${type}" "main" {\n${body}\n}`)).notTaken).toEqual([`${type}.main.${path}`]);
});

test.each([
  ["alicloud:cs/nodePool:NodePool", { keepInstanceName: false }, "keepInstanceName"],
  [
    "alicloud:cs/nodePool:NodePool",
    { kubeletConfiguration: { serverTlsBootstrap: true } },
    "kubeletConfiguration.serverTlsBootstrap",
  ],
  [
    "spotinst:gcp/elastigroup:Elastigroup",
    { disks: [{ initializeParams: [{ diskSizeGb: "50" }] }] },
    "disks.0.initializeParams.diskSizeGb",
  ],
  [
    "spotinst:index/elastigroupAzureV3:ElastigroupAzureV3",
    { secrets: [{ sourceVaults: [{ name: "v" }] }] },
    "secrets",
  ],
])("a Pulumi %s with %j gets a note", async (type, inputs, path) => {
  const resources = [{ urn: `urn:pulumi:a::b::${type}::main`, id: "1", type, inputs }];
  expect((await load({ deployment: { resources } })).notTaken).toEqual([`main.${path}`]);
});
