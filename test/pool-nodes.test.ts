import { addDays } from "date-fns";
import { expect, test } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { problemOf, useSlipwayWithSandboxEngine } from "./support/slipway";

const slipway = useSlipwayWithSandboxEngine();

async function pool(values) {
  const team = await slipway.newTeam();
  const [{ value: clusterId }] = await team.options("ackClusters");
  const deployment = await team.deploy("ack-node-pool", "pool", {
    clusterId,
    keyName: "lab-key",
    desiredSize: 2,
    ...values,
  });
  const { id } = deployment;
  return { team, id, edit: async (changes) => team.succeed(await team.planEdit(id, changes)) };
}

test.concurrent("a node is old only while the spec would make it differently", async () => {
  const [instanceTypes, systemDiskSize] = [["ecs.g7.xlarge"], 120];
  const { team, id, edit } = await pool({ instanceTypes, systemDiskSize, desiredSize: 3 });
  const old = async () => (await team.nodes(id)).filter(({ outdated }) => outdated.includes("spec")).length;
  await edit({ systemDiskSize: systemDiskSize + 50 });
  expect(await old()).toBe(3);
  await edit({ systemDiskSize });
  expect(await old()).toBe(0);
  await edit({ instanceTypes: [...instanceTypes, "ecs.g8i.xlarge"] });
  expect(await old()).toBe(0);
  await edit({ instanceTypes: ["ecs.g8i.xlarge"] });
  expect(await old()).toBe(3);
});

// ModifyScalingGroup adds or removes instances only for a new minimum, maximum or desired size.
test.concurrent("a lower on-demand base reaches new nodes only", async () => {
  const { team, id, edit } = await pool({
    spotStrategy: "SpotAsPriceGo",
    multiAzPolicy: "COST_OPTIMIZED",
    onDemandBaseCapacity: 2,
    onDemandPercentageAboveBaseCapacity: 0,
  });
  const nodeIds = async () => (await team.nodes(id)).map((node) => node.id);
  const before = await nodeIds();
  await edit({ onDemandBaseCapacity: 0 });
  expect(await nodeIds()).toEqual(before);
});

test.concurrent(
  "a destroy names the subscription nodes that it leaves, which stay in view while they exist",
  async () => {
    const { team, id } = await pool({ instanceChargeType: "PrePaid", period: 1 });
    await team.collect();
    const ids = (await team.nodes(id)).map((node) => node.id).sort();
    const destroy = await team.planDestroy(id);
    expect(destroy.plan.notes.subscriptions?.map((node) => node.id).sort()).toEqual(ids);
    expect(destroy.priceAfter.totals).toEqual(destroy.priceBefore.totals);
    await team.succeed(destroy);
    expect((await problemOf(api.removeDeployment(team.ctx, id))).code).toBe("leftBehind");
    await team.collect();
    await team.collect();
    expect((await team.deployment(id)).leftBehind.map((node) => node.id).sort()).toEqual(ids);
    expect((await problemOf(api.removeDeployment(team.ctx, id))).code).toBe("leftBehind");

    await team.setClock(addDays(new Date(), 32));
    await team.collect();
    expect(await team.deployment(id)).toMatchObject({ leftBehind: [], price: null });
    await api.removeDeployment(team.ctx, id);
  },
);
