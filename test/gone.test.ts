import { expect, test } from "vitest";
import { LIVES } from "./support/lives";
import { actionsOf, useSlipway } from "./support/slipway";

// Resources that were deleted in the cloud, behind Slipway's back.

const slipway = useSlipway();

async function deployWithout(blueprintId, cloud, isGone, values = {}) {
  const team = await slipway.newTeam();
  const { id, resources } = await team.deploy(blueprintId, "lab", {
    ...LIVES[blueprintId].values,
    ...values,
  });
  const tenant = await team.tenant(cloud);
  for (const resource of resources) if (isGone(resource.name)) tenant.remove(resource.id);
  return { team, id };
}

const ofInstance = (name) => /^(instance|associate|attach)-/.test(name);

test.concurrent.each([
  ["elastigroup-gcp", "spot", () => true, {}],
  ["volcengine-ecs", "volcengine", ofInstance, {}],
  ["ehpc-cluster-v2", "alibaba", (name) => /^(cluster|queue)/.test(name), {}],
  ["ack-cluster", "alibaba", (name) => /^(cluster|addon)/.test(name), { deletionProtection: true }],
])("%s is destroyed although its machines have gone", async (blueprintId, cloud, isGone, values) => {
  const { team, id } = await deployWithout(blueprintId, cloud, isGone, values);
  expect((await team.succeed(await team.planDestroy(id))).status).toBe("destroyed");
  expect(await team.cloudResources(cloud)).toEqual([]);
});

test.concurrent(
  "a destroy goes on when the provider waits in vain for a mount target that it has deleted",
  async () => {
    const team = await slipway.newTeam();
    const [{ value: volumeId }] = await team.options("fileSystems");
    const { id } = await team.deploy("ehpc-cluster", "lab", {
      keyPairName: "lab-key",
      volumeSource: "existing",
      volumeId,
    });
    expect((await team.succeed(await team.planDestroy(id))).status).toBe("destroyed");
    expect(await team.cloudResources()).toEqual([]);
  },
);

test.concurrent("a group that has gone is replaced", async () => {
  const { team, id } = await deployWithout("elastigroup-aws", "spot", () => true);
  const run = await team.planEdit(id, LIVES["elastigroup-aws"].replace);
  expect(actionsOf(run)).toEqual({ elastigroup: "replace" });
  await team.succeed(run);
  expect(await team.cloudResources("spot")).toHaveLength(1);

  // The successor must not inherit the mark that spared its predecessor the delete call.
  await team.succeed(await team.planDestroy(id));
  expect(await team.cloudResources("spot")).toEqual([]);
});

test.concurrent("a reclaimed instance shows as drift and is made again", async () => {
  const { team, id } = await deployWithout("volcengine-ecs", "volcengine", ofInstance);
  const missing = (await team.drift(id)).filter(({ missing }) => missing).map(({ name }) => name);
  expect(missing.sort()).toEqual(["associate-1", "attach-1-data", "instance-1"]);

  const run = await team.planRefreshed(id);
  expect(actionsOf(run)).toEqual({
    "instance-1": "create",
    "associate-1": "create",
    "attach-1-data": "create",
  });
  await team.succeed(run);
  expect(await team.drift(id)).toEqual([]);
});

test.concurrent("a queue is removed although its cluster has gone", async () => {
  const { team, id } = await deployWithout("ehpc-cluster-v2", "alibaba", (name) =>
    /^(cluster|queue)/.test(name),
  );
  const run = await team.planEdit(id, { queues: undefined });
  expect(actionsOf(run)).toEqual({ "queue-compute": "delete" });
  await team.succeed(run);
});
