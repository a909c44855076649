import { addHours } from "date-fns";
import { eq } from "drizzle-orm";
import { expect, test, vi } from "vitest";
import { hasUnknownLines } from "@/lib/blueprints/price";
import { assess } from "@/lib/provisioning/deployments/assess";
import { planRollBack } from "@/lib/provisioning/deployments/roll-back";
import { runs } from "@/lib/provisioning/tables";
import { EHPC_V2_ACTIONS } from "@/lib/sandbox/alibaba/ehpc-v2-actions";
import { Refusal } from "@/lib/sandbox/refusal";
import { queueOf, replaceCall } from "./support/cluster";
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

const queue = (queueName, more) => ({ ...queueOf(2, 4).queues[0], queueName, ...more });

async function lab(...queues) {
  const team = await slipway.newTeam();
  const before = await team.deploy("ehpc-cluster-v2", "lab", { keyPairName: "lab-key", queues });
  const { id } = before;
  return {
    team,
    before,
    id,
    nodeIds: async () => (await team.nodes(id)).map((node) => node.id).sort(),
    states: async () => (await team.revisions(id)).map(({ state }) => state),
  };
}

async function stepsOf(team, run) {
  return (await team.events(run.id)).flatMap(({ event }) =>
    event.type === "step" ? `${event.resource.name} ${event.operation} ${event.state}` : [],
  );
}

test.concurrent.for([
  [
    "made first",
    "outOfStock",
    ({ managerNode }) => ({ managerNode: { ...managerNode, instanceType: "ecs.g7.2xlarge" } }),
  ],
  ["deleted first", "denied", () => ({ vswitchCidr: "10.0.1.0/24" })],
])("a cluster's replacement that is %s and fails leaves its queues working", async ([, fault, changesOf]) => {
  const { team, before, id, nodeIds, states } = await lab(queue("compute"));
  const nodes = await nodeIds();
  const replacing = await team.planEdit(id, changesOf(before.spec));
  expect(stepOf(replacing, "cluster").action).toBe("replace");
  await team.fault(fault);
  expect((await team.apply(replacing)).failure.resource.name).toBe("cluster");

  expect(await nodeIds()).toEqual(nodes);
  expect(queuesOf(await team.deployment(id))).toEqual(queuesOf(before));
  expect(await states()).toEqual(["notApplied", "applied"]);
  expect(actionsOf(await team.planRefreshed(id))).toEqual({});

  await team.succeed(await team.planEdit(id, changesOf(before.spec)));
  expect((await team.cloudResources()).filter(({ type }) => type.includes("ehpc"))).toHaveLength(2);
  expect(await team.drift(id)).toEqual([]);
});

test.concurrent("a queue is emptied as a step of the plan, once all else has worked", async () => {
  const { team, id, nodeIds } = await lab(queue("old"), queue("remade"));
  const nodes = await nodeIds();
  const removing = await team.planEdit(id, { queues: [queue("remade"), queue("new")] });
  expect(stepOf(removing, "queue-old")).toMatchObject({ action: "delete", preparation: "empty" });
  await team.fault("denied");
  expect((await team.apply(removing)).failure.resource.name).toBe("queue-new");
  expect(await nodeIds()).toEqual(nodes);

  const again = await team.planEdit(id, { queues: [queue("new"), queue("remade", { initialCount: 3 })] });
  await team.succeed(again);
  expect((await stepsOf(team, again)).filter((step) => step.endsWith("done"))).toEqual([
    "queue-new create done",
    "queue-remade empty done",
    "queue-remade delete done",
    "queue-remade create done",
    "queue-old empty done",
    "queue-old delete done",
  ]);
});

const FIXED = { minCount: 0, initialCount: 2, enableScaleOut: false, enableScaleIn: false };

test.for([
  ["autoscaled", {}],
  ["fixed", FIXED],
  ["fixed, with a minimum", { ...FIXED, minCount: 1 }],
])(
  "an emptied queue that is not deleted after all gets its settings and nodes back: %s",
  async ([, settings]) => {
    const { team, id, nodeIds, states } = await lab(queue("old", settings), queue("kept"));
    const removing = await team.planEdit(id, { queues: [queue("kept")] });
    const tenant = await team.tenant();
    replaceCall(EHPC_V2_ACTIONS, "DeleteNodes", (original) => {
      const answer = original();
      tenant.setFault("denied");
      return answer;
    });
    expect((await team.apply(removing)).status).toBe("failed");
    expect((await stepsOf(team, removing)).at(-1)).toBe("queue-old empty undone");
    expect(await nodeIds()).toHaveLength(4);
    expect(await states()).toEqual(["partlyApplied", "applied"]);
    expect(
      actionsOf(await team.settled(await planRollBack(team.ctx, { deploymentId: id, revision: 1 }))),
    ).toEqual({});
  },
);

test("a queue that was made anew before the run failed keeps its new size", async () => {
  const { team, id, nodeIds } = await lab(queue("old"), queue("remade", FIXED));
  const editing = await team.planEdit(id, { queues: [queue("remade", { ...FIXED, initialCount: 1 })] });
  let deletions = 0;
  replaceCall(EHPC_V2_ACTIONS, "DeleteNodes", (original) => {
    if (++deletions > 1) throw new Refusal("Forbidden", "Not now.", 403);
    return original();
  });
  expect((await team.apply(editing)).failure.resource.name).toBe("queue-old");
  expect(await nodeIds()).toHaveLength(3);
  expect(await stepsOf(team, editing)).not.toContain("queue-remade empty undone");
});

test("a run says so if the cloud goes on refusing them", async () => {
  const { team, id } = await lab(queue("old"), queue("kept"));
  const removing = await team.planEdit(id, { queues: [queue("kept")] });
  const refuse = () => {
    throw new Refusal("Forbidden", "Not now.", 403);
  };
  let updates = 0;
  replaceCall(EHPC_V2_ACTIONS, "DeleteNodes", refuse);
  replaceCall(EHPC_V2_ACTIONS, "UpdateQueue", (original) => (++updates > 1 ? refuse() : original()));
  expect((await team.apply(removing)).failure).toMatchObject({
    reason: "leftEmpty",
    resource: { name: "queue-old" },
  });
});

test("an emptied queue gets them back too if the engine is killed in between", async () => {
  const { team, id, nodeIds } = await lab(queue("old", { ...FIXED, minCount: 1 }), queue("kept"));
  const removing = await team.planEdit(id, { queues: [queue("kept")] });
  await team.confirm(removing);
  const enginePid = await vi.waitUntil(
    async () => (await team.ctx.db.select().from(runs).where(eq(runs.id, removing.id)))[0].enginePid,
    { timeout: 100_000 },
  );
  replaceCall(EHPC_V2_ACTIONS, "DeleteNodes", (original) => (process.kill(enginePid, "SIGKILL"), original()));
  // The run's own five tries to undo it fail too, as if the worker had died with its engine.
  let updates = 0;
  replaceCall(EHPC_V2_ACTIONS, "UpdateQueue", (original) => {
    if (++updates >= 2 && updates <= 6) throw new Refusal("Forbidden", "Not now.", 403);
    return original();
  });
  expect((await team.settled({ runId: removing.id })).status).toBe("interrupted");
  expect(await team.latestRun(id)).toMatchObject({ kind: "recover", status: "succeeded" });
  expect(await nodeIds()).toHaveLength(4);
});

test.concurrent(
  "the nodes at a queue's creation bind neither its limits nor its price for ever",
  async () => {
    const { team, before, id, nodeIds } = await lab(queue("auto", { minCount: 0, initialCount: 3 }));
    const quantity = ({ price }) => price.lines[0].quantity;
    expect(await nodeIds()).toHaveLength(3);
    await team.setClock(addHours(new Date(), 1));
    expect([quantity(before), (await nodeIds()).length]).toEqual([0, 0]);

    const smaller = queue("auto", { minCount: 0, initialCount: 3, maxCount: 2 });
    expect(actionsOf(await team.planEdit(id, { queues: [smaller] }))).toEqual({ "queue-auto": "update" });
    for (const changes of [
      { queues: [{ ...smaller, queueName: "other" }] },
      { queues: [smaller], vswitchCidr: "10.0.1.0/24" },
    ])
      expect(await team.refusals(id, changes)).toEqual([expect.stringContaining("queues.0.initialCount")]);
  },
);

test("while a queue is half filled in, the price is marked as incomplete", async () => {
  const team = await slipway.newTeam();
  const proposal = await team.proposal("ehpc-cluster-v2");
  const priceWith = async (queues) =>
    (await assess(team.ctx, { ...proposal, spec: { ...proposal.spec, queues } })).price;
  expect(hasUnknownLines(await priceWith(proposal.spec.queues))).toBe(false);
  expect(hasUnknownLines(await priceWith([...proposal.spec.queues, { maxCount: 5 }]))).toBe(true);
});
