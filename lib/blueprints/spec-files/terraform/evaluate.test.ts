import { expect, test } from "vitest";
import { pending, pendingId, SECRET } from "@/lib/spec/placeholders";
import { configuredResources } from "./configuration";
import { readFolder } from "./folder";

const MODULE = `
variable "open" {}
variable "token" {
  default   = "Planted"
  sensitive = true
}
variable "port" {
  type    = string
  default = 80
}
variable "zones" {
  type    = set(string)
  default = ["b", "a", "b"]
}
variable "pools" {
  type    = map(object({ size = optional(number, 2), disk = optional(string) }))
  default = { gpu = { size = "1" }, cpu = {} }
}
locals {
  loop = local.loop
}
resource "net" "a" {
  count = 2
  range = "10.0.\${count.index}.0/24"
}`;

async function valueOf(expression, ...more) {
  const main = { name: "main.tf", text: `${MODULE}\nresource "it" "self" {\nvalue = ${expression}\n}` };
  const resources = await configuredResources(await readFolder([main, ...more]), new Set(["it", "net"]));
  return resources.find(({ type }) => type === "it").properties.value;
}

// Terraform 1.11 gives the same for each of these.
test.each([
  ["0.1 + 0.2 * -(007 % 4)", -0.5],
  ['var.port == "80" && !(1 >= 2)', true],
  ['true ? 1 : "a"', "1"],
  ['upper("a\\n\\"\\u00e9 $${b} %%{c}")', 'A\n"É ${B} %{C}'],
  ['"${"$"}${var.port}"', "$80"],
  ['"%{ for k, v in var.pools ~} ${k}=${v.size}%{ if k == "cpu" }\\\\%{ endif }%{ endfor }"', "cpu=2\\gpu=1"],
  ["trimspace(<<-EOT\n    a\\n\n      ${var.port}\n    EOT\n)", "a\\n\n  80"],
  ["[for k, v in var.zones : k]", ["a", "b"]],
  ['{ for v in ["ab", "ac", "b"] : substr(v, 0, 1) => v... if v != "b" }', { a: ["ab", "ac"] }],
  ["values(var.pools)[*].size", [2, 1]],
  ['merge({ a = 1, "b c" = 2 }, null, { (var.port) = 3, a = null })', { a: null, "b c": 2, 80: 3 }],
  [
    '[try(var.pools.tpu.size, 9), can(var.pools["gpu"]), lookup(var.pools.cpu, "disk", "x")]',
    [9, true, null],
  ],
  ['coalesce(var.pools.cpu.disk, "", "ssd")', "ssd"],
  ['element(concat(["a"], compact(["", "b"]), flatten([[["c"]]])), 4)', "b"],
  ['format("%s-%03d-%v%%", "n", 7, true)', "n-007-true%"],
  ['formatlist("%s.%s", split(",", "a,b"), "c")', ["a.c", "b.c"]],
  ['[replace("a.b", ".", "$&"), replace("a12", "/[0-9]+/", "")]', ["a$&b", "a"]],
  ['cidrsubnet("10.1.2.3/16", 4, 3)', "10.1.48.0/20"],
  ['jsonencode({ b = "<", a = [1, null] })', '{"a":[1,null],"b":"\\u003c"}'],
  ['[max([1, 3]...), length("渲染"), range(1, 6, 2)]', [3, 2, [1, 3, 5]]],
])("evaluates %j", async (expression, value) => {
  expect(await valueOf(expression)).toEqual(value);
});

test.each([
  ['var.open == "a" ? 1 : 2', pending("var.open")],
  ['"a-${data.zones.all.zones[0].id}"', pending("data.zones.all.zones[0].id")],
  ["try(var.open.size, 1)", pending("var.open.size")],
  ['try(uuid(), "a")', pending("uuid(…)")],
  ['try(net.a[0].status, "a")', pending("net.a[0].status")],
  ['format("%.2f", 1)', pending("format(…)")],
  ["local.loop", pending("local.loop")],
  ["var.pools.tpu", pending("var.pools")],
  ['"${var.open}:${var.token}"', SECRET],
  ["[length([var.open, 1]), false && var.open]", [2, false]],
  ["[net.a[1].range, net.a[1].id]", ["10.0.1.0/24", pendingId("net.a[1]")]],
  ['"${net.a[1].id}-x"', pending("net.a[1].id")],
])("leaves open only what %j cannot know", async (expression, value) => {
  expect(await valueOf(expression)).toEqual(value);
});

test("reads a script that comes with the folder", async () => {
  const script = { name: "init.sh", text: "%{ for one in all ~}\necho ${one} $${HOME}\n%{ endfor ~}\n" };
  const expression = '[templatefile("${path.module}/bin/init.sh", { all = [1, 2] }), file("init.sh")]';
  expect(await valueOf(expression, script)).toEqual(["echo 1 ${HOME}\necho 2 ${HOME}\n", script.text]);
  expect(await valueOf('file("init.sh")')).toBe(pending('file("init.sh")'));
});
