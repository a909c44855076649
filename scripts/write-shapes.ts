// Rewrites the tables of input names and types in lib/providers after a provider's version changes.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { format, resolveConfig } from "prettier";
import { RESOURCE_CATEGORIES } from "../lib/blueprints/resources/types";
import { PACKAGE_ROOT } from "../lib/paths";
import { alicloudShape, fromSchema, fromSdk, type ShapeReader } from "./provider-shapes";

async function write(pkg: string, read: ShapeReader): Promise<void> {
  const types = [...RESOURCE_CATEGORIES.keys()].filter((type) => type.startsWith(`${pkg}:`));
  const shapes = JSON.stringify(Object.fromEntries(types.map((type) => [type, read(type)])));
  const filepath = join(PACKAGE_ROOT, `lib/providers/${pkg}.generated.ts`);
  const source = `// Written by \`npm run shapes\`: the names and types of the provider's inputs.\nexport const shapes = ${shapes} as const;`;
  writeFileSync(filepath, await format(source, { ...(await resolveConfig(filepath)), filepath }));
}

const { values } = parseArgs({
  options: { "spotinst-schema": { type: "string" }, "volcengine-sdk": { type: "string" } },
});
await write("alicloud", alicloudShape);
if (values["spotinst-schema"]) await write("spotinst", fromSchema(values["spotinst-schema"]));
if (values["volcengine-sdk"]) await write("volcengine", fromSdk(values["volcengine-sdk"], ".ts"));
