import { expect, onTestFinished, test, vi } from "vitest";
import { hasUnknownLines } from "@/lib/blueprints/price";
import { assess } from "@/lib/provisioning/deployments/assess";
import { Lifecycle } from "@/lib/sandbox/lifecycle";
import { actionsOf, useSlipway } from "./support/slipway";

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

test("a queue stays recorded and priced when the deletion of its cluster fails", async () => {
  const team = await slipway.newTeam();
  const { id, resources, price } = await team.deploy("ehpc-cluster-v2", "lab", { keyPairName: "lab-key" });
  const deletion = vi.spyOn(Lifecycle.prototype, "delete").mockRejectedValue(new Error("The cloud is busy."));
  onTestFinished(() => deletion.mockRestore());
  const run = await team.planDestroy(id);
  await team.confirm(run);
  expect((await team.settled({ runId: run.id })).status).toBe("failed");
  deletion.mockRestore();

  const left = await team.deployment(id);
  expect(new Set(left.resources)).toEqual(new Set(resources));
  expect(left.price.lines).toEqual(price.lines);
  expect(actionsOf(await team.planEdit(id))).toEqual({});
  await team.succeed(await team.planDestroy(id));
  expect(await team.cloudResources()).toEqual([]);
});

test("while a queue is half filled in, the price is marked as incomplete", async () => {
  const team = await slipway.newTeam();
  const proposal = await team.proposal("ehpc-cluster-v2");
  const priceWith = async (queues) =>
    (await assess(team.ctx, { ...proposal, spec: { ...proposal.spec, queues } })).price;
  expect(hasUnknownLines(await priceWith(proposal.spec.queues))).toBe(false);
  expect(hasUnknownLines(await priceWith([...proposal.spec.queues, { maxCount: 5 }]))).toBe(true);
});
