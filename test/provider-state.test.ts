import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { forgetDeployment } from "@/lib/provisioning/deployments/forget-deployment";
import { exportDeployment } from "@/lib/provisioning/export/export-deployment";
import { LIVES } from "./support/lives";
import { unzipped } from "./support/plain-cli";
import { actionsOf, useSlipway } from "./support/slipway";

// What bridged providers keep in the state, and what they read back into it.

const slipway = useSlipway();

test.concurrent(
  "a state whose outputs no longer fit the provider's own record of them is mended",
  async () => {
    const team = await slipway.newTeam();
    const { id } = await team.deploy("elastigroup-gcp", "lab");
    const file = join(slipway.folder, "state/.pulumi/stacks/slipway", `${id}.json`);
    const sound = readFileSync(file, "utf8");
    const unfit = sound.replace(/("__pulumi_raw_state_delta": ?)"[^"]+"/, '$1"of other outputs"');
    expect(unfit).not.toBe(sound);
    writeFileSync(file, unfit);

    expect(await team.drift(id)).toEqual([]);
    const files = unzipped((await exportDeployment(team.ctx, id)).zip);
    expect(Object.values(files).join()).not.toContain("__pulumi_raw_state_delta");
    await team.succeed(await team.planDestroy(id));
    expect(await team.cloudResources("spot")).toEqual([]);
  },
);

test.concurrent.for([
  ["elastigroup-aws", {}, "immediateOdRecoverThreshold"],
  ["elastigroup-azure", { shareBy: "percentage" }, "onDemandCount"],
  ["elastigroup-azure", { shareBy: "count", onDemandCount: 0 }, "spotPercentage"],
])(
  "%s with %j is imported although its unset numbers are read as -1, or not at all",
  async ([blueprintId, values, unset]) => {
    const team = await slipway.newTeam();
    const { id, resources } = await team.deploy(blueprintId, "lab", {
      ...LIVES[blueprintId].values,
      ...values,
    });
    await forgetDeployment(team.ctx, { deploymentId: id, typedName: "lab" });
    const run = await team.planImport(blueprintId, "adopted", resources[0].id);
    expect(actionsOf(run)).toEqual({ elastigroup: "import" });
    const { spec } = await team.succeed(run);
    expect(spec).toMatchObject(values);
    expect(spec).not.toHaveProperty(unset);
  },
);

test.concurrent("listing a Terway cluster's zones in another order changes nothing", async () => {
  const team = await slipway.newTeam();
  const newVswitches = [
    { zoneId: "cn-hangzhou-k", cidrBlock: "10.0.4.0/22", podCidrBlock: "10.0.64.0/19" },
    { zoneId: "cn-hangzhou-j", cidrBlock: "10.0.0.0/22", podCidrBlock: "10.0.32.0/19" },
  ];
  const { id } = await team.deploy("ack-cluster", "lab", { newVswitches });
  expect(actionsOf(await team.planEdit(id, { newVswitches: newVswitches.toReversed() }))).toEqual({});
});
