// Rewrites the Sandbox's table of input names and types after the provider SDK changes.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { RESOURCE_CATEGORIES } from "../lib/blueprints/resources/types";
import { PACKAGE_ROOT } from "../lib/paths";
import { alicloudShape } from "./provider-shapes";

const types = [...RESOURCE_CATEGORIES.keys()].filter((type) => type.startsWith("alicloud:"));
const shapes = Object.fromEntries(types.map((type) => [type, alicloudShape(type)]));
writeFileSync(join(PACKAGE_ROOT, "lib/sandbox/alibaba/shapes.json"), `${JSON.stringify(shapes, null, 2)}\n`);
