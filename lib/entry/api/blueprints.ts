import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import type { CloudId } from "@/lib/clouds/registry";
import { appMessages } from "@/lib/identity/core/messages";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { found } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { objectSchema } from "./json-schema";

interface BlueprintView {
  id: string;
  title: string;
  summary: string;
  cloud: CloudId;
  specVersion: number;
  /** This is the JSON Schema of the blueprint's spec. */
  schema: object;
  presets: Record<string, JsonObject>;
}

export const describeBlueprints = operation({
  route: "GET /blueprints",
  summary: "List blueprints, with the JSON Schema of their spec and their presets",
  permission: "read",
  withinAccounts: true,
  input: NoInput,
  async run(): Promise<BlueprintView[]> {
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
