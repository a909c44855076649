import { setImmediate } from "node:timers/promises";
import { eq } from "drizzle-orm";
import { range } from "es-toolkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { cloudError } from "@/lib/clouds/calls";
import { importDiscoveries, listDiscoveries } from "@/lib/monitoring/discovery/discoveries";
import { advanceImports } from "@/lib/monitoring/discovery/imports";
import { runs } from "@/lib/provisioning/tables";
import { actionsOf, useSlipway } from "./support/slipway";

const slipway = useSlipway();
const REGIONS = ["cn-hangzhou", "cn-shanghai", "cn-beijing"];
// Each region starts with a cluster, a pool and a file system. Seven more pools in each make thirty resources.
const MORE_POOLS = Number(process.env.MORE_POOLS ?? 0);

test("what runs in three regions is imported in one pass, untouched, and one that fails stops no other", async () => {
  const team = await slipway.newTeam();
  const { id: accountId } = await team.account();
  const scan = async () =>
    (await listDiscoveries(team.ctx, { accountId })).data.filter(({ region }) => REGIONS.includes(region));
  await scan();
  const tenant = await team.tenant();
  const pools = tenant.resources.filter(
    ({ type, region }) => type.endsWith(":NodePool") && REGIONS.includes(region),
  );
  const copy = (pool, name, more) => ({
    ...pool,
    id: pool.id + name,
    properties: {
      ...pool.properties,
      nodePoolId: pool.properties.nodePoolId + name,
      nodePoolName: name,
      ...more,
    },
  });
  const doomed = copy(pools[0], "doomed", { tags: { ManagedBy: "Terraform" } });
  tenant.put(
    doomed,
    ...pools.flatMap((pool) => range(MORE_POOLS).map((index) => copy(pool, `pool${index}`))),
  );

  const found = await scan();
  expect(found.filter(({ managedBy }) => managedBy)).toMatchObject([
    { id: doomed.id, managedBy: "Terraform", managed: false, size: { nodes: 3 } },
  ]);
  expect(
    found
      .filter(({ unused }) => unused)
      .map(({ unused }) => unused)
      .sort(),
  ).toEqual(["address", "disk"]);
  const resourceIds = found.filter(({ blueprintId }) => blueprintId).map(({ id }) => id);
  expect(resourceIds).toHaveLength(3 * (3 + MORE_POOLS) + 1);
  (await team.tenant()).remove(doomed.id);
  const before = structuredClone((await team.tenant()).resources);

  await importDiscoveries(team.ctx, { accountId, resourceIds: resourceIds.toReversed() });
  const items = await vi.waitFor(
    async () => {
      const asked = (await listDiscoveries(team.ctx, { accountId, maxAge: null, wait: 0 })).data.filter(
        ({ id }) => resourceIds.includes(id),
      );
      expect(asked.filter((item) => !item.managed && item.import?.state !== "failed")).toEqual([]);
      return asked;
    },
    { timeout: 380_000, interval: 1000 },
  );
  expect(items.filter(({ managed }) => !managed)).toMatchObject([
    { id: doomed.id, import: { state: "failed" } },
  ]);
  expect((await team.tenant()).resources).toEqual(before);

  const imported = new Map();
  for (const { id, deployment } of items.filter(({ managed }) => managed)) {
    imported.set(id, (await team.deployment(deployment.id)).lastRun);
    expect(actionsOf(await team.planEdit(deployment.id))).toEqual({});
  }
  for (const { id, parentId } of items.filter(({ managed, parentId }) => managed && parentId))
    expect(imported.get(id).createdAt >= imported.get(parentId).finishedAt).toBe(true);
});

test("storage that a destroy has left is pointed out, and running machines are priced", async () => {
  const team = await slipway.newTeam();
  const { id: accountId } = await team.account("volcengine");
  const scan = async () =>
    (await listDiscoveries(team.ctx, { accountId })).data.filter(({ name }) => name.startsWith("render"));
  const { id } = await team.deploy("volcengine-ecs", "render", {
    keyPairName: "lab-key",
    instanceCount: 1,
    publicAddress: "none",
    spotStrategy: "SpotAsPriceGo",
    volumes: [{ name: "data", volumeType: "ESSD_PL0", size: 100 }],
  });
  expect(await scan()).toMatchObject([
    {
      managed: true,
      deployment: { id },
      size: { nodes: 1 },
      monthlyCost: { currency: "CNY", source: "quote" },
    },
  ]);
  await team.succeed(await team.planDestroy(id, true));
  expect(await scan()).toMatchObject([{ unused: "disk", leftBy: "render", blueprintId: null }]);
});

test("a bulk import goes on after its server was killed", async () => {
  const team = await slipway.newTeam();
  const { id: accountId } = await team.account();
  const { id, name } = (await listDiscoveries(team.ctx, { accountId })).data.find(
    ({ blueprintId }) => blueprintId === "shared-storage",
  );
  await slipway.services.drain();
  await importDiscoveries(team.ctx, { accountId, resourceIds: [id] });
  await advanceImports(team.ctx, accountId);
  // What a server that was killed mid-run leaves in the database.
  await team.ctx.db.update(runs).set({ status: "planning" }).where(eq(runs.teamId, team.actor.teamId));
  await slipway.services.stop();
  await slipway.start();

  const itemNow = async () =>
    (await listDiscoveries(team.ctx, { accountId, maxAge: null, wait: 0 })).data.find((one) => one.id === id);
  await vi.waitUntil(
    async () => {
      const item = await itemNow();
      return item.managed || item.import.state === "failed";
    },
    { timeout: 200_000, interval: 300 },
  );
  expect(await itemNow()).toMatchObject({ managed: true, deployment: { name } });
});

test("a rescan that fails keeps what the last one found, and marks it", async () => {
  const team = await slipway.newTeam();
  const { id: accountId } = await team.account();
  const scan = () => listDiscoveries(team.ctx, { accountId });
  const { data: first } = await scan();
  const { clouds } = slipway.services;
  const catalog = clouds.catalog;
  const failing = (fails) =>
    vi.spyOn(clouds, "catalog").mockImplementation((access, region, options) => {
      const real = catalog(access, region, options);
      const list = (request) =>
        fails(region) ? Promise.reject(cloudError({ code: "Throttling", message: "" })) : real.list(request);
      return { ...real, list };
    });
  onTestFinished(() => void vi.restoreAllMocks());

  failing(() => true);
  expect(await scan()).toMatchObject({
    data: first.map((item) => ({ ...item, fromEarlierScan: true })),
    scan: { gaps: [{ problem: { code: "cloudError" } }] },
  });
  failing((region) => region === "cn-beijing");
  const gone = first.find(
    ({ region, blueprintId }) => region !== "cn-beijing" && blueprintId === "shared-storage",
  );
  (await team.tenant()).remove(gone.id);
  expect((await scan()).data.map(({ id, fromEarlierScan }) => [id, fromEarlierScan])).toEqual(
    first.filter((item) => item !== gone).map(({ id, region }) => [id, region === "cn-beijing"]),
  );
});

// The page stops reading when nothing is being imported, so one answer with neither would stay on it.
test("at every moment of its import, a resource shows as being imported or as managed", async () => {
  const team = await slipway.newTeam();
  const { id: accountId } = await team.account();
  const { id } = (await listDiscoveries(team.ctx, { accountId })).data.find(
    ({ blueprintId }) => blueprintId === "shared-storage",
  );
  const seen = new Set();
  async function watch(offset) {
    // Each reader starts a statement later, so that the import ends between any two statements of some reader.
    for (let count = 0; count < offset; count++) await team.ctx.db.execute("select 1");
    while ([...seen].every((state) => state === "waiting" || state === "working")) {
      const { data } = await listDiscoveries(team.ctx, { accountId, maxAge: null, wait: 0 });
      const item = data.find((one) => one.id === id);
      seen.add(item.managed ? "managed" : (item.import?.state ?? "neither"));
      await setImmediate();
    }
  }
  await importDiscoveries(team.ctx, { accountId, resourceIds: [id] });
  await Promise.all(range(10).map(watch));
  seen.delete("waiting");
  expect(seen).toEqual(new Set(["working", "managed"]));
});
