import { expect, test } from "vitest";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { runModel } from "./support/model";
import { useSlipway } from "./support/slipway";

const slipway = useSlipway();

test("people, timers and the worker in random order keep every status in step with the Sandbox", async () => {
  const tally = await runModel(slipway, {
    seed: Number(process.env.MODEL_SEED ?? 1),
    steps: Number(process.env.MODEL_STEPS ?? 130),
    blueprintIds: ["elastigroup-gcp", "elastigroup-gcp", "volcengine-ecs"],
    canImport: true,
    inCloud: async (team) => [
      ...(await team.cloudResources("spot")),
      ...(await team.cloudResources("volcengine")),
    ],
    failNext: async (team, blueprintId) => team.fault("denied", (await loadBlueprint(blueprintId)).cloud),
  });

  expect(Object.keys(tally)).toEqual(expect.arrayContaining(["deploy succeeded", "import succeeded"]));
}, 0);
