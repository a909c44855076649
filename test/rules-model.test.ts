import { expect, test } from "vitest";
import { runModel } from "./support/model";
import { useSlipwayWithFakeEngine } from "./support/slipway";

const slipway = useSlipwayWithFakeEngine();

test("people, timers and the worker in random order break no promise", async () => {
  const tally = await runModel(slipway, {
    seed: Number(process.env.MODEL_SEED ?? 1),
    steps: Number(process.env.MODEL_STEPS ?? 700),
    blueprintIds: ["elastigroup-gcp", "volcengine-ecs"],
    inCloud: () => slipway.engine.resources(),
    failNext: (_team, _blueprintId, steps) =>
      slipway.engine.failNextApply({ reason: "denied", code: "Forbidden", message: "" }, steps),
  });

  expect(Object.keys(tally)).toEqual(
    expect.arrayContaining([
      "merged",
      "deploy cancelled",
      "deploy failed",
      "expiry succeeded",
      "schedule succeeded",
      "destroy succeeded",
      "retry",
      "forget",
      "remove",
      "refused protected",
      "refused needsApproval",
      "refused guardrail",
    ]),
  );
});
