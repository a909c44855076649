import { expect, test } from "vitest";
import { hasUnknownLines } from "@/lib/blueprints/price";
import { assess } from "@/lib/provisioning/deployments/assess";
import { actionsOf, stepOf, useSlipway } from "./support/slipway";

const slipway = useSlipway();

test("adding, scaling, reordering or removing a queue never touches the cluster", async () => {
  const team = await slipway.newTeam();
  const { id, spec } = await team.deploy("ehpc-cluster-v2", "lab", { keyPairName: "lab-key" });
  const [compute] = spec.queues;
  const spot = {
    ...compute,
    queueName: "spot",
    computeNodes: [
      { ...compute.computeNodes[0], spotStrategy: "SpotWithPriceLimit", spotPriceLimit: "0,75" },
    ],
  };

  const adding = await team.planEdit(id, { queues: [spot, { ...compute, maxCount: 40 }] });
  expect(actionsOf(adding)).toEqual({ "queue-compute": "update", "queue-spot": "create" });
  await team.succeed(adding);
  expect(
    (await team.cloudResources()).find(({ id }) => id.endsWith(":spot")).properties.computeNodes[0]
      .spotPriceLimit,
  ).toBe(0.75);
  expect(actionsOf(await team.planEdit(id, { queues: [spot] }))).toEqual({ "queue-compute": "delete" });
});

async function failToDelete(team, run) {
  await team.fault("denied");
  expect((await team.apply(run)).failure.resource.name).toBe("cluster");
}

const queuesOf = ({ resources }) => resources.filter(({ name }) => name.startsWith("queue"));

test("a queue stays recorded when the deletion of its cluster fails, unless it is gone", async () => {
  const team = await slipway.newTeam();
  const { id, resources, price } = await team.deploy("ehpc-cluster-v2", "lab", { keyPairName: "lab-key" });
  await failToDelete(team, await team.planDestroy(id));
  const left = await team.deployment(id);
  expect(new Set(left.resources)).toEqual(new Set(resources));
  expect(left.price.lines).toEqual(price.lines);
  expect(actionsOf(await team.planEdit(id))).toEqual({});

  (await team.tenant()).remove(queuesOf(left)[0].id);
  await failToDelete(team, await team.planDestroy(id));
  expect(queuesOf(await team.deployment(id))).toEqual([]);
  await team.succeed(await team.planDestroy(id));
  expect(await team.cloudResources()).toEqual([]);
});

test("going back from a replacement that failed gives the emptied queue its settings again", async () => {
  const team = await slipway.newTeam();
  const before = await team.deploy("ehpc-cluster-v2", "lab", { keyPairName: "lab-key" });
  const { id, spec } = before;
  const replacing = await team.planEdit(id, { vswitchCidr: "10.0.1.0/24" });
  expect(stepOf(replacing, "cluster")).toMatchObject({ action: "replace", deleteFirst: true });
  await failToDelete(team, replacing);
  expect(queuesOf(await team.deployment(id))).toEqual(queuesOf(before));

  const back = await team.planEdit(id, spec);
  expect(actionsOf(back)).toEqual({ "queue-compute": "update" });
  await team.succeed(back);
  expect(await team.drift(id)).toEqual([]);
});

test("while a queue is half filled in, the price is marked as incomplete", async () => {
  const team = await slipway.newTeam();
  const proposal = await team.proposal("ehpc-cluster-v2");
  const priceWith = async (queues) =>
    (await assess(team.ctx, { ...proposal, spec: { ...proposal.spec, queues } })).price;
  expect(hasUnknownLines(await priceWith(proposal.spec.queues))).toBe(false);
  expect(hasUnknownLines(await priceWith([...proposal.spec.queues, { maxCount: 5 }]))).toBe(true);
});
