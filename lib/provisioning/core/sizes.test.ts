import { mapValues } from "es-toolkit";
import { expect, test } from "vitest";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { sizesOf, withSizes } from "./sizes";

test("an Elastigroup's sizes take in those that its policies and tasks set, and no metric's target", async () => {
  const blueprint = await loadBlueprint("elastigroup-aws");
  const step = (maximum) => ({ threshold: 50, action: { type: "updateCapacity", maximum } });
  const policy = (policyName) => ({ policyName, metricName: "CPUUtilization", namespace: "AWS/EC2" });
  const spec = {
    maxSize: 9,
    scalingTargetPolicies: [{ ...policy("steady"), target: 50 }],
    scalingUpPolicies: [{ ...policy("busy"), stepAdjustments: ["20", "MAX(5,10)", "40"].map(step) }],
    scheduledTasks: [{ taskType: "scale", frequency: "daily", scaleTargetCapacity: 12 }],
  };
  const sizes = sizesOf(blueprint, spec);
  expect(sizes).toEqual({
    maxSize: 9,
    "busy/maximum": 20,
    "busy (2)/maximum": 40,
    "daily/scaleTargetCapacity": 12,
  });

  const lowered = withSizes(
    blueprint,
    spec,
    mapValues(sizes, () => 2),
  );
  expect(lowered.scalingUpPolicies[0].stepAdjustments).toEqual(["2", "MAX(5,10)", "2"].map(step));
  expect(withSizes(blueprint, lowered, sizes)).toEqual(spec);
  // A group that a task has emptied stays empty, whatever size it was made with.
  const floors = blueprint
    .autoscalers({ ...spec, desiredCapacity: 5 })
    .flatMap(({ limits, floor }) => limits.map(() => floor));
  expect(floors).toEqual([5, 0, 0, 0]);
});
