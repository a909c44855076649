import { expect, test } from "vitest";
import { LIVES } from "../support/lives";
import { usePlugins } from "./plugin-team";

const teamFor = await usePlugins();

test("a group whose policy the provider reads back in another shape can be edited and destroyed", async () => {
  const team = await teamFor("elastigroup-aws");
  const policy = {
    policyName: "busy",
    metricName: "CPUUtilization",
    namespace: "AWS/EC2",
    operator: "gt",
    period: 120,
    stepAdjustments: [{ threshold: 50, action: { type: "adjustment", adjustment: "1" } }],
  };
  const { id } = await team.deploy("elastigroup-aws", "lab", {
    ...LIVES["elastigroup-aws"].values,
    scalingUpPolicies: [policy],
  });
  await team.succeed(await team.planEdit(id, { description: "Edited" }));
  expect(await team.drift(id)).toEqual([]);
  await team.destroy(id);
});
