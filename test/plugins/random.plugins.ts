import { range } from "es-toolkit";
import { describe, test } from "vitest";
import { BLUEPRINT_IDS } from "@/lib/blueprints/registry";
import { usePlugins } from "./plugin-team";

const SPECS_PER_BLUEPRINT = Number(process.env.SPECS_PER_BLUEPRINT ?? 3);

const teamFor = await usePlugins();

describe.concurrent.each(BLUEPRINT_IDS)("%s", (id) => {
  test.each(range(SPECS_PER_BLUEPRINT))(
    "random spec %i deploys, is imported and is destroyed",
    async (seed) => {
      const team = await teamFor(id);
      const spec = await team.randomSpec(await team.random(seed));
      const deployment = await team.succeed(await team.planSpec(spec));
      await team.expectAtRest(deployment.id);
      await team.destroyBoth(deployment, await team.forgetAndImport(deployment));
    },
  );
});
