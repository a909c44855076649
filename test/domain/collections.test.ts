import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { removeSampleFleet } from "@/lib/entry/sample/sample-fleet";
import { accounts } from "@/lib/identity/tables";
import { collectAccount } from "@/lib/monitoring/collection/collect-account";
import { listFreshness } from "@/lib/monitoring/collection/freshness";
import { getCosts } from "@/lib/monitoring/costs/get-costs";
import { getOverview } from "@/lib/monitoring/costs/overview";
import { getFleet } from "@/lib/monitoring/spot/get-fleet";
import { watchTypes } from "@/lib/monitoring/spot/watches";
import { billLines } from "@/lib/monitoring/tables";
import { dayOf } from "@/lib/platform/calendar";
import { listDeployments } from "@/lib/provisioning/deployments/list-deployments";
import { candidatesFor } from "@/lib/provisioning/execution/unrecorded-resources";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { loadDeployment } from "@/lib/provisioning/store/loaded-deployment";
import { notifyAbout } from "@/lib/provisioning/store/notify";
import { claims } from "@/lib/provisioning/tables";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();

/** A pool that the Sandbox runs, under a deployment that the fake engine made. */
async function legacyPool(team, name = "pool") {
  const [{ value: id }] = await team.options("ackNodePools");
  const deployment = await team.deploy("ack-node-pool", name, {
    clusterId: id.split(":")[0],
    keyName: "lab-key",
  });
  await team.setRow(deployment.id, { resources: [{ ...deployment.resources[0], id }] });
  return deployment;
}

async function asSample(team) {
  await team.ctx.db
    .update(accounts)
    .set({ sample: "ready" })
    .where(eq(accounts.id, (await team.account()).id));
}

test("a retired type has no price, and stops no other", async () => {
  const team = await slipway.newTeam();
  const { id, account, region } = await legacyPool(team);
  await watchTypes(team.ctx, { accountId: account.id, region, instanceTypes: ["ecs.c7.large"], watch: true });
  await team.collect();
  expect(await getFleet(team.ctx, { deploymentId: id })).toMatchObject({ running: 3, unpriced: 3 });
  expect((await listFreshness(team.ctx)).filter(({ problem }) => problem)).toEqual([]);
});

test("removing the sample names what else would go with it", async () => {
  const team = await slipway.newTeam();
  await legacyPool(team, "mine");
  await asSample(team);
  expect(await problemOf(removeSampleFleet(team.ctx))).toEqual({
    code: "sampleInUse",
    params: { names: "mine" },
  });
  expect((await listDeployments(team.ctx, {})).data).toHaveLength(1);
});

test("a sample that is removed during a collection leaves no node and no notice", async () => {
  const team = await slipway.newTeam();
  const { id } = await legacyPool(team, "sample-training");
  await asSample(team);
  await notifyAbout(team.ctx, id, { kind: "interrupted", params: { count: 1 } });
  const { clouds } = team.ctx;
  const monitor = (access) => ({
    ...clouds.monitor(access),
    region: (region) => ({
      ...clouds.monitor(access).region(region),
      load: () => removeSampleFleet(team.ctx).then(() => ({})),
    }),
  });
  await collectAccount({ ...team.ctx, clouds: { ...clouds, monitor } }, (await team.account()).id);
  expect(await getOverview(team.ctx)).toMatchObject({ sample: null, nodes: [], purses: [] });
  expect(await team.notices()).toEqual([]);
});

test("the costs of one account open in its own currency", async () => {
  const team = await slipway.newTeam();
  const day = dayOf(new Date());
  const [yuan, dollars] = [await team.account(), await team.account("spot")];
  const line = {
    teamId: team.actor.teamId,
    day,
    resourceId: "i-1",
    product: "ecs",
    oneOff: false,
    name: "",
    sandbox: true,
    amount: "5",
    tags: {},
  };
  await team.ctx.db.insert(billLines).values([
    { ...line, accountId: yuan.id, currency: "CNY" },
    { ...line, accountId: dollars.id, currency: "USD" },
  ]);
  expect(await getCosts(team.ctx, { from: day, to: day, accountId: dollars.id })).toMatchObject({
    billed: "5",
    purse: { currency: "USD" },
  });
});

test("a recovery leaves another deployment's node pool alone", async () => {
  const team = await slipway.newTeam();
  await legacyPool(team);
  await team.collect();
  const deployment = await teamDeployment(team.ctx, (await legacyPool(team, "ours")).id);
  const [{ id, type }] = deployment.resources;
  const resource = {
    urn: `urn:pulumi:s::slipway::${type}::node-pool`,
    inputs: { clusterId: id.split(":")[0], nodePoolName: "legacy-workers" },
  };
  const state = { pending: [{ type: "creating", resource }], summary: { resources: [] } };
  const candidates = async () =>
    (await candidatesFor(team.ctx, await loadDeployment(team.ctx.db, deployment, 1), state))[resource.urn]
      .ids;
  expect(await candidates()).toEqual([]);
  await team.ctx.db.delete(claims);
  expect(await candidates()).toEqual([id]);
});
