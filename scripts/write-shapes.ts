// Rewrites the tables of input names and types in lib/clouds, for a new resource type or provider version.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { uniq } from "es-toolkit";
import { format, resolveConfig } from "prettier";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import type { CloudId } from "@/lib/clouds/registry";
import { PACKAGE_ROOT } from "@/lib/platform/paths";
import { alicloudShape, fromSchema, fromSdk, type ShapeReader } from "./provider-shapes";

async function write(cloud: CloudId, read: ShapeReader): Promise<void> {
  const blueprints = await Promise.all(BLUEPRINT_IDS.map(loadBlueprint));
  const own = blueprints.filter((blueprint) => blueprint.cloud === cloud);
  const types = uniq(own.flatMap(({ resourceTypes }) => Object.keys(resourceTypes))).sort();
  const shapes = JSON.stringify(Object.fromEntries(types.map((type) => [type, read(type)])));
  const filepath = join(PACKAGE_ROOT, `lib/clouds/${cloud}/shapes.generated.ts`);
  const source = `// Written by \`npm run shapes\`: the names and types of the provider's inputs.\nexport const shapes = ${shapes} as const;`;
  writeFileSync(filepath, await format(source, { ...(await resolveConfig(filepath)), filepath }));
}

const { values } = parseArgs({
  options: { "spotinst-schema": { type: "string" }, "volcengine-sdk": { type: "string" } },
});
await write("alibaba", alicloudShape);
if (values["spotinst-schema"]) await write("spot", fromSchema(values["spotinst-schema"]));
if (values["volcengine-sdk"]) await write("volcengine", fromSdk(values["volcengine-sdk"], ".ts"));
