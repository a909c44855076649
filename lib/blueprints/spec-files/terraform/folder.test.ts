import { expect, test } from "vitest";
import { readSpecs } from "../read-file";

const MAIN = {
  "main.tf": 'resource "volcengine_ecs_instance" "a" {\ndescription = var.about\nsystem_volume_size = 40\n}',
  "variables.tf": 'variable "about" { default = "default" }',
};
const read = (files) => readSpecs(Object.entries(files).map(([name, text]) => ({ name, text })));
const about = (text) => `about = "${text}"`;

test.each([
  [{}, "default"],
  [{ "terraform.tfvars": about("usual") }, "usual"],
  [{ "b.auto.tfvars": about("b"), "a.auto.tfvars": about("a"), "terraform.tfvars": about("usual") }, "b"],
  [{ "prod.tfvars": about("prod"), "z.auto.tfvars": about("z") }, "prod"],
  [{ "terraform.tfvars.json": '{ "about": "${literal}" }' }, "${literal}"],
  [{ "a_override.tf.json": '{ "variable": { "about": { "default": "other" } } }' }, "other"],
  [{ "README.md": "# Not Terraform {" }, "default"],
])("a folder with %j gives its variable the value %s", async (more, description) => {
  expect(await read({ ...more, ...MAIN })).toMatchObject([{ spec: { description, systemVolumeSize: 40 } }]);
});

test.each([
  [
    { ...MAIN, "dev.tfvars": about("dev"), "prod.tfvars": about("prod") },
    [{ path: "prod.tfvars", code: "setTwice" }],
  ],
  [{ ...MAIN, "broken.tf": "\nlocals {\na = \n}" }, [{ path: "broken.tf", line: 3, code: "syntax" }]],
  [{ ...MAIN, "copy.tf": MAIN["main.tf"] }, [{ code: "duplicate" }]],
  [{ "prod.tfvars": about("prod") }, [{ code: "needsTerraform" }]],
  [
    { "main.tf": 'module "pools" { source = "./pools" }' },
    [{ code: "nothingToLoad" }, { code: "needsPlan" }],
  ],
  [
    { "main.tf": 'resource "volcengine_ecs_instance" "a" { count = 0 }' },
    [{ params: { types: "volcengine_ecs_instance.a (count = 0)" } }],
  ],
  [{ "main.tf": 'resource "volcengine_ecs_instance" "a" { count = 1e9 }' }, [{ code: "maxItems" }]],
])("refuses the folder %j", async (files, issues) => {
  await expect(read(files)).rejects.toMatchObject({ problem: { issues } });
});

test("a block makes a resource for each key, in the region of its provider", async () => {
  const specs = await readSpecs(`
    provider "alicloud" { region = "cn-beijing" }
    provider "alicloud" {
      alias  = "south"
      region = "cn-shenzhen"
    }
    resource "alicloud_cs_kubernetes_node_pool" "pool" {
      provider     = alicloud.south
      for_each     = { cpu = 2, gpu = 1 }
      desired_size = each.value
      dynamic "labels" {
        for_each = { kind = each.key }
        iterator = label
        content {
          key   = label.key
          value = label.value
        }
      }
    }`);
  expect(specs).toMatchObject([
    {
      name: "pool-cpu",
      region: "cn-shenzhen",
      spec: { desiredSize: 2, labels: [{ key: "kind", value: "cpu" }] },
    },
    {
      name: "pool-gpu",
      region: "cn-shenzhen",
      spec: { desiredSize: 1, labels: [{ key: "kind", value: "gpu" }] },
    },
  ]);
});
