import { expect, test } from "vitest";
import { recoverDeployment } from "@/lib/provisioning/runs/recover-deployment";
import { retryRun } from "@/lib/provisioning/runs/retry-run";
import { actionsOf, stepOf, useSlipway } from "./support/slipway";

const slipway = useSlipway();

const brokenIn = ({ resources }) => resources.filter(({ broken }) => broken).map(({ name }) => name);

async function halfMake(blueprintId, values) {
  const team = await slipway.newTeam();
  const plan = await team.plan(blueprintId, "lab", values);
  await team.fault("halfMade");
  const failed = await team.apply(plan);
  return { team, failed, id: failed.deployment.id };
}

test.concurrent(
  "a cluster that fails after it has an id is broken, also after a refresh, until Retry replaces it",
  async () => {
    const { team, failed, id } = await halfMake("ehpc-cluster-v2", { keyPairName: "lab-key" });
    expect(failed.failure).toMatchObject({ reason: "failedInCloud", resource: { name: "cluster" } });
    await team.settled(await recoverDeployment(team.ctx, id));
    const broken = await team.deployment(id);
    expect([broken.status, brokenIn(broken)]).toEqual(["incomplete", ["cluster"]]);

    const retry = await team.settled(await retryRun(team.ctx, failed.id));
    expect(actionsOf(retry)).toEqual({ cluster: "replace", "queue-compute": "create" });
    expect(stepOf(retry, "cluster")).toMatchObject({ broken: true, deleteFirst: true });
    const mended = await team.succeed(retry);
    expect([mended.status, brokenIn(mended)]).toEqual(["ready", []]);
    expect((await team.cloudResources()).filter(({ failed }) => failed)).toEqual([]);
  },
);

test.concurrent(
  "a broken cluster that the cloud protects is first unprotected, and is not Ready meanwhile",
  async () => {
    const { team, failed, id } = await halfMake("ack-cluster", { deletionProtection: true });
    expect(failed.failure).toMatchObject({
      reason: "outOfStock",
      message: "The nodes could not be launched.",
    });
    expect((await team.settled(await retryRun(team.ctx, failed.id))).failure.reason).toBe("protected");

    const lifting = await team.planEdit(id, { deletionProtection: false });
    expect(actionsOf(lifting)).toEqual({ cluster: "update" });
    const lifted = await team.succeed(lifting);
    expect([lifted.status, brokenIn(lifted)]).toEqual(["incomplete", ["cluster"]]);
    const replacing = await team.planEdit(id);
    expect(actionsOf(replacing)).toEqual({ cluster: "replace" });
    expect((await team.succeed(replacing)).status).toBe("ready");
  },
);

test.concurrent("a destroy lists both clusters that a failed replacement has left", async () => {
  const team = await slipway.newTeam();
  const { id } = await team.deploy("ehpc-cluster-v2", "lab", { keyPairName: "lab-key" });
  const replacing = await team.planEdit(id, { clusterMode: "Custom" });
  await team.fault("halfMade");
  await team.apply(replacing);
  const clustersIn = (list) =>
    list
      .filter(({ name }) => name === "cluster")
      .map(({ id }) => id)
      .sort();
  const clusters = clustersIn((await team.deployment(id)).resources);
  expect(clusters).toHaveLength(2);

  const destroy = await team.planDestroy(id);
  expect(clustersIn(destroy.plan.steps.filter(({ action }) => action === "delete"))).toEqual(clusters);
  await team.succeed(destroy);
  expect(await team.cloudResources()).toEqual([]);
});
