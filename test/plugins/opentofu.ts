import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { mapValues, snakeCase } from "es-toolkit";
import { isRef } from "@/lib/engine/program";

// Each Pulumi plugin wraps a Terraform provider, which does the validating and planning. Where only that
// provider is at hand, a program is put in its terms and given to OpenTofu.

const bare = (name) => name.replaceAll("_", "").toLowerCase();

/** The bridge puts the names of lists in the plural. */
function terraformName(name, candidates) {
  const forms = [name, name.replace(/s$/, ""), name.replace(/es$/, ""), name.replace(/ies$/, "y")].map(bare);
  return forms.map((form) => candidates.find((one) => bare(one) === form)).find(Boolean) ?? name;
}

const IRREGULAR_TYPES = {
  "alicloud:vpc/network:Network": "alicloud_vpc",
  "alicloud:vpc/switch:Switch": "alicloud_vswitch",
  "alicloud:cs/nodePool:NodePool": "alicloud_cs_kubernetes_node_pool",
};

export function terraformType(token, schemas) {
  const [provider, module, , name] = token.split(/[:/]/);
  const forms = [[module, name], [name, module], [name]].map((words) => bare(provider + words.join("")));
  return IRREGULAR_TYPES[token] ?? Object.keys(schemas).find((type) => forms.includes(bare(type)));
}

const label = (name) => name.replace(/\W/g, "_");

export function terraformBlock(inputs, { attributes = {}, block_types: blocks = {} }, refer?) {
  function value(given, block) {
    if (isRef(given)) return refer(...given.$ref);
    if (Array.isArray(given)) return given.map((item) => value(item, block));
    if (typeof given === "string") return given.replace(/([$%])\{/g, "$1$1{");
    if (typeof given !== "object") return given;
    return block ? terraformBlock(given, block, refer) : mapValues(given, (item) => value(item, undefined));
  }
  return Object.fromEntries(
    Object.entries(inputs)
      .filter(([, given]) => given !== undefined)
      .map(([input, given]) => {
        const name = terraformName(input, Object.keys({ ...attributes, ...blocks }));
        return [name, value(given, blocks[name]?.block)];
      }),
  );
}

/** `binary` is a `terraform-provider-*` executable, which is used as it is: nothing is downloaded. */
export async function openTofu(name, binary, folder, env) {
  const source = `local/real/${name}`;
  const config = join(folder, "tofurc");
  writeFileSync(
    config,
    `provider_installation { dev_overrides { "${source}" = ${JSON.stringify(dirname(binary))} } }`,
  );
  const write = (more) =>
    writeFileSync(
      join(folder, "main.tf.json"),
      JSON.stringify({ terraform: { required_providers: { [name]: { source } } }, ...more }),
    );
  const tofu = (...args) =>
    promisify(execFile)("tofu", args, {
      cwd: folder,
      env: {
        ...env,
        PATH: process.env.PATH,
        HOME: folder,
        TF_CLI_CONFIG_FILE: config,
        TF_CLI_ARGS: "-no-color",
      },
      maxBuffer: Infinity,
    }).then(({ stdout }) => stdout);
  write({});
  const [schema] = Object.values(JSON.parse(await tofu("providers", "schema", "-json")).provider_schemas);
  return { tofu, write, schema };
}

/** The logical names of what the provider plans to create. It rejects with the provider's own words. */
export async function planWithOpenTofu({ tofu, write, schema }, { provider, resources }) {
  const schemas = schema.resource_schemas;
  const typeOf = (name) => terraformType(resources.find((one) => one.name === name).type, schemas);
  const refer = (name, property) => `\${${typeOf(name)}.${label(name)}.${snakeCase(property)}}`;
  write({
    provider: { [provider.package.name]: terraformBlock(provider.inputs, schema.provider.block) },
    resource: resources.map(({ name, inputs }) => ({
      [typeOf(name)]: { [label(name)]: terraformBlock(inputs, schemas[typeOf(name)].block, refer) },
    })),
  });
  const planned = (await tofu("plan", "-json").catch(({ stdout }) => stdout))
    .trim()
    .split("\n")
    .map(JSON.parse);
  const errors = planned.filter(({ diagnostic }) => diagnostic?.severity === "error");
  if (errors.length > 0)
    throw new Error(errors.map(({ diagnostic }) => `${diagnostic.summary} ${diagnostic.detail}`).join("\n"));
  const created = planned.flatMap(({ change }) =>
    change?.action === "create" ? change.resource.resource_name : [],
  );
  return resources.map(({ name }) => name).filter((name) => created.includes(label(name)));
}
