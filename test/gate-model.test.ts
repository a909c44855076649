import { describe, expect, test } from "vitest";
import { runGateModel } from "./support/gate-model";
import { LACKS_SERVICES } from "./support/needs";
import { usePostgres } from "./support/services";
import { useSlipwayWithSandboxEngine } from "./support/slipway";

// On the embedded database no two transactions overlap, so a missing lock would not show.
describe.skipIf(LACKS_SERVICES)("on PostgreSQL", () => {
  const slipway = useSlipwayWithSandboxEngine(usePostgres());

  test("jobs, nodes, scalings, shares, roles and budgets at the same moment go through the gate", async () => {
    const wanted = [
      ...["submit", "cancel", "read", "add", "remove", "approve", "scale"].map((kind) => `${kind} done`),
      ...["cancel", "read", "add", "scale"].map((kind) => `${kind} forbidden`),
      "submit guardrail",
      "add requested",
      "remove protected",
      "remove needsApproval",
      "scale needsApproval",
      "scaleBack succeeded",
    ];
    const tally = await runGateModel(slipway, {
      wanted,
      seed: Number(process.env.MODEL_SEED ?? 1),
      steps: Number(process.env.MODEL_STEPS ?? 90),
    });
    expect(Object.keys(tally)).toEqual(expect.arrayContaining(wanted));
  }, 0);
});
