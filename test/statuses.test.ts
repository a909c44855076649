import { delay, pick } from "es-toolkit";
import { beforeAll, expect, test, vi } from "vitest";
import { KEPT_STORAGE } from "@/lib/blueprints/price";
import { simulateDrift } from "@/lib/identity/accounts/sandbox-account";
import { forgetDeployment } from "@/lib/provisioning/deployments/forget-deployment";
import { getConnectHints } from "@/lib/provisioning/deployments/get-deployment";
import { planFromPreset } from "@/lib/provisioning/deployments/plan-from-preset";
import { getDrift, requestDriftCheck, settleDrift } from "@/lib/provisioning/drift/drift";
import { savePolicy } from "@/lib/provisioning/guardrails/team-policy";
import { cancelRun } from "@/lib/provisioning/runs/cancel-run";
import { retryRun } from "@/lib/provisioning/runs/retry-run";
import { listSnapshots, restoreSnapshot } from "@/lib/provisioning/snapshots/snapshots";
import { saveTemplate } from "@/lib/provisioning/templates/templates";
import { Lifecycle } from "@/lib/sandbox/lifecycle";
import { LIVES } from "./support/lives";
import { actionsOf, problemOf, useSlipway } from "./support/slipway";

const slipway = useSlipway();
const login = { keyPairName: "lab-key" };
const namesOf = ({ resources }) => resources.map(({ name }) => name);

// A step of these accounts takes long enough for a cancel to arrive during it.
const slowed = new Set();
beforeAll(() => {
  const wait = vi.spyOn(Lifecycle.prototype, "wait").mockImplementation(function () {
    return delay(slowed.has(this.place.tenant) ? 4000 : 0);
  });
  return () => wait.mockRestore();
});

async function cancelAt(team, run, name, cloud?) {
  const tenant = await team.tenant(cloud);
  slowed.add(tenant);
  await team.confirm(run);
  await team.events(run.id, {
    until: ({ type, resource }) => type === "step" && resource.name.startsWith(name),
  });
  await cancelRun(team.ctx, run.id);
  return team.settled({ runId: run.id }).finally(() => slowed.delete(tenant));
}

async function expectRecorded(team, id, cloud?) {
  const deployment = await team.deployment(id);
  expect(deployment.resources.map(({ id }) => id).sort()).toEqual(
    (await team.cloudResources(cloud)).map(({ id }) => id).sort(),
  );
  return deployment;
}

test.concurrent(
  "a cancelled create and a cancelled destroy say what is left, and what it costs",
  async () => {
    const team = await slipway.newTeam();
    const create = await cancelAt(team, await team.plan("ehpc-cluster-v2", "lab", login), "vpc");
    expect(create).toMatchObject({
      status: "cancelled",
      failure: null,
      deployment: { status: "incomplete" },
    });
    // A file system may have been begun beside the VPC, and is billed by use.
    expect(create.deployment.price?.totals ?? []).toEqual([]);
    expect(await team.notices()).toEqual([]);

    const { id, price } = await team.succeed(await team.settled(await retryRun(team.ctx, create.id)));
    expect((await cancelAt(team, await team.planDestroy(id, true), "queue")).status).toBe("cancelled");
    const left = await expectRecorded(team, id);
    expect(left).toMatchObject({ status: "incomplete", hasStorage: true });
    expect(namesOf(left)).toContain("vpc");
    // The cluster's deletion may have begun before the cancel arrived.
    expect(left.price?.lines).toEqual(namesOf(left).includes("cluster") ? price.lines : KEPT_STORAGE.lines);

    expect(await team.succeed(await team.planDestroy(id, true))).toMatchObject({
      status: "storageKept",
      price: { lines: [{ label: "keptStorage" }] },
    });
    const [snapshot] = (await listSnapshots(team.ctx, id)).filter(({ resourceCount }) => resourceCount === 7);
    const restore = () => restoreSnapshot(team.ctx, { snapshotId: snapshot.id, typedName: "lab" });
    await team.settled(await restore());
    expect(await expectRecorded(team, id)).toMatchObject({ status: "storageKept", outputs: {} });
    await team.succeed(await team.planDestroy(id));
    expect((await problemOf(restore())).code).toBe("nothingToRestore");
  },
);

test.concurrent(
  "a cancelled scaling down is priced at the instances that still run, and kept volumes cannot shrink",
  async () => {
    const team = await slipway.newTeam();
    const volumes = (size) => [{ name: "data", volumeType: "ESSD_PL0", size }];
    const { id } = await team.deploy("volcengine-ecs", "lab", {
      ...login,
      instanceCount: 3,
      volumes: volumes(200),
    });
    expect(
      (await cancelAt(team, await team.planEdit(id, { instanceCount: 1 }), "a", "volcengine")).status,
    ).toBe("cancelled");
    const left = await expectRecorded(team, id, "volcengine");
    expect(left.status).toBe("incomplete");
    expect(left.price.lines[0].quantity).toBe(3);

    await team.succeed(await team.planDestroy(id, true));
    expect(await team.refusals(id, { volumes: volumes(50) })).toEqual(["volumes.0.size: cannotShrink"]);
  },
);

test.concurrent("a replacement that fails with nothing done leaves the old revision applied", async () => {
  const team = await slipway.newTeam();
  const before = await team.deploy("ehpc-cluster", "lab", LIVES["ehpc-cluster"].values);
  const run = await team.planEdit(before.id, LIVES["ehpc-cluster"].replace);
  await team.fault("outOfStock");
  expect((await team.apply(run)).status).toBe("failed");
  expect(await team.deployment(before.id)).toMatchObject(
    pick(before, ["status", "appliedRevision", "outputs", "price"]),
  );
  expect(await getConnectHints(team.ctx, before.id)).not.toEqual([]);
  expect(actionsOf(await team.planEdit(before.id))).toEqual({});
});

test.concurrent(
  "drift outlasts an unrelated apply, and four renamed instances are accepted as they are",
  async ({ expect }) => {
    const team = await slipway.newTeam();
    const { id, account } = await team.deploy("volcengine-ecs", "lab", {
      ...login,
      instanceCount: 4,
      publicAddress: "none",
    });
    const checked = () =>
      expect.poll(async () => (await getDrift(team.ctx, id)).canAccept, { timeout: 120_000 }).toBe(true);
    await simulateDrift(team.ctx, account.id);
    await requestDriftCheck(team.ctx, id);
    await checked();
    expect((await team.succeed(await team.planEdit(id, { sshSources: "198.51.100.7" }))).drifted).toBe(true);
    await checked();
    expect(
      actionsOf(await team.settled(await settleDrift(team.ctx, { deploymentId: id, way: "accept" }))),
    ).toEqual({});
    expect(await team.deployment(id)).toMatchObject({
      drifted: false,
      spec: { sshSources: ["198.51.100.7/32"] },
    });
  },
);

test.concurrent(
  "an import keeps the rules that were forgotten with it, and can be discarded and taken up again",
  async () => {
    const admin = await slipway.newTeam();
    const operator = await admin.join("operator");
    const proposal = await admin.proposal("ehpc-cluster-v2", login);
    const { templateId } = await saveTemplate(admin.ctx, { ...proposal, name: "Locked", openFields: [] });
    await savePolicy(admin.ctx, { expiry: { effect: "block", days: 7 } });
    const request = { ...proposal, templateId, name: "lab", expiresInDays: 3 };
    const before = await operator.succeed(
      await operator.settled(await planFromPreset(operator.ctx, request)),
    );
    await forgetDeployment(operator.ctx, { deploymentId: before.id, typedName: "lab" });

    const discarded = async () => {
      const run = await operator.planImport("ehpc-cluster-v2", "lab", before.outputs.clusterId);
      await cancelRun(operator.ctx, run.id);
      return run;
    };
    await discarded();
    const after = await operator.succeed(
      await operator.settled(await retryRun(operator.ctx, (await discarded()).id)),
    );
    expect(after.expiresAt).toBe(before.expiresAt);
    expect(await operator.refusals(after.id, { idleInterval: 20 })).toEqual([
      "idleInterval: lockedByTemplate",
    ]);
    expect(after.price.totals).toEqual(before.price.totals);

    const unruled = await operator.planImport(
      "ack-node-pool",
      "pool",
      (await admin.options("ackNodePools"))[0].value,
    );
    expect(unruled.clearance.blockers).toMatchObject([{ issues: [{ code: "expiryRequired" }] }]);
  },
);
