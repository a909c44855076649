import * as z from "zod";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { CLOUD_IDS } from "@/lib/clouds/registry";
import { appMessages } from "@/lib/identity/core/messages";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { found } from "@/lib/platform/errors";
import { Item } from "@/lib/platform/paging";
import { AnyObject } from "@/lib/provisioning/core/api-outputs";
import { objectSchema } from "./json-schema";

const BlueprintResource = Item.extend({
  title: z.string(),
  cloud: z.enum(CLOUD_IDS),
  specVersion: z.int(),
  schema: AnyObject,
  presets: z.record(z.string(), AnyObject),
});

export const describeBlueprints = operation({
  route: "GET /blueprints",
  summary: "List blueprints, with the JSON Schema of their spec and their presets",
  permission: "read",
  input: NoInput,
  output: z.array(BlueprintResource),
  async run(_ctx): Promise<z.infer<typeof BlueprintResource>[]> {
    const words = (await appMessages("en")).blueprints;
    return Promise.all(
      BLUEPRINT_IDS.map(async (id) => {
        const { cloud, specVersion, fields, presets } = await loadBlueprint(id);
        const schema = { $schema: "https://json-schema.org/draft/2020-12/schema", ...objectSchema(fields) };
        return { id, ...found(words[id]), cloud, specVersion, schema, presets };
      }),
    );
  },
});
