import { eq } from "drizzle-orm";
import { set } from "es-toolkit/compat";
import { expect, test, vi } from "vitest";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { accessTo, teamAccount } from "@/lib/identity/accounts/access";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { exportDeployment } from "@/lib/provisioning/export/export-deployment";
import { revisions } from "@/lib/provisioning/tables";
import { LIVES } from "./support/lives";
import { previewWithPlainCli, unzipped } from "./support/plain-cli";
import { actionsOf, useSlipway } from "./support/slipway";

// Earlier releases passed these fields to the providers, so a deployment's state can still hold them.

const slipway = useSlipway();

const secrets = [
  {
    sourceVaults: [{ name: "v", resourceGroupName: "g" }],
    vaultCertificates: [{ certificateUrl: "https://vault.example.com/c", certificateStore: "My" }],
  },
];

async function deploy(team, blueprintId, values = {}) {
  const pool = blueprintId === "ack-node-pool" && { clusterId: (await team.options("ackClusters"))[0].value };
  return team.deploy(blueprintId, "lab", { ...LIVES[blueprintId].values, ...pool, ...values });
}

/** Applies more inputs and stores more fields, as an earlier release did. Returns the spec without them. */
async function makeOld(team, blueprintId, id, specVersion, fields, inputs = fields) {
  const blueprint = await loadBlueprint(blueprintId);
  const { program } = blueprint;
  const old = vi.spyOn(blueprint, "program").mockImplementation((...args) => {
    const made = structuredClone(program(...args));
    const main = made.resources.at(-1);
    for (const [path, value] of Object.entries(inputs)) set(main.inputs, path, value);
    main.options.ignoreChanges = main.options.ignoreChanges.filter((path) => !(path in inputs));
    return made;
  });
  try {
    // Only an apply records the inputs, so the run also renames the resource.
    const name = blueprintId === "ack-node-pool" ? "nodePoolName" : "name";
    const request = await team.editRequest(id, { [name]: "old" });
    await team.succeed(await team.settled(await planDeployment(team.ctx, { ...request, refresh: true })));
  } finally {
    old.mockRestore();
  }
  const { spec } = await team.deployment(id);
  const stored = structuredClone(spec);
  for (const [path, value] of Object.entries(fields)) set(stored, path, value);
  await team.ctx.db
    .update(revisions)
    .set({ spec: stored, specVersion })
    .where(eq(revisions.deploymentId, id));
  return spec;
}

async function expectUnchanged(team, id, spec) {
  expect((await team.deployment(id)).spec).toEqual(spec);
  expect(await team.drift(id)).toEqual([]);
  expect(actionsOf(await team.planEdit(id))).toEqual({});
}

test("a Google Cloud group whose disks had sizes plans nothing, and its disks can still be edited", async () => {
  const team = await slipway.newTeam();
  const initializeParams = { sourceImage: "debian" };
  const disks = [{ boot: true, initializeParams }, { source: "data" }, { initializeParams }];
  const { id } = await deploy(team, "elastigroup-gcp", { disks });
  const spec = await makeOld(
    team,
    "elastigroup-gcp",
    id,
    2,
    { "disks.0.initializeParams.diskSizeGb": 50, "disks.2.initializeParams.diskSizeGb": 80 },
    { "disks.0.initializeParams.0.diskSizeGb": "50", "disks.2.initializeParams.0.diskSizeGb": "80" },
  );
  await expectUnchanged(team, id, spec);

  const run = await team.planEdit(id, { disks: [...disks, { source: "more" }] });
  expect(actionsOf(run)).toEqual({ elastigroup: "update" });
  await team.succeed(run);
  expect((await team.cloudResources("spot"))[0].properties.disks).toHaveLength(4);
});

test("a Google Cloud group whose disks had sizes is exported without a change, also before any plan", async () => {
  const team = await slipway.newTeam();
  const disks = [{ boot: true, initializeParams: { sourceImage: "debian" } }];
  const { id, account } = await deploy(team, "elastigroup-gcp", { disks });
  const [field, input] = ["disks.0.initializeParams.diskSizeGb", "disks.0.initializeParams.0.diskSizeGb"];
  await makeOld(team, "elastigroup-gcp", id, 2, { [field]: 50 }, { [input]: "50" });

  const files = unzipped((await exportDeployment(team.ctx, id)).zip);
  const access = accessTo(team.ctx.vault, await teamAccount(team.ctx.db, team.actor.teamId, account.id));
  const { env, close } = await team.ctx.clouds.engineAccess(access);
  expect(await previewWithPlainCli(files, env).finally(close)).toEqual({ same: 3 });
});

test.each([{ maxPods: 64 }, undefined])(
  "an attached pool with both removed fields and the kubelet settings %j plans nothing",
  async (kubeletConfiguration) => {
    const team = await slipway.newTeam();
    const attached = { sizing: "attached", instances: ["i-1"], desiredSize: undefined };
    const { id } = await deploy(team, "ack-node-pool", { ...attached, kubeletConfiguration });
    const spec = await makeOld(team, "ack-node-pool", id, 1, {
      keepInstanceName: true,
      "kubeletConfiguration.serverTlsBootstrap": true,
    });
    await expectUnchanged(team, id, spec);
  },
);

test("an Azure group that has secrets plans nothing, and keeps them through an edit", async () => {
  const team = await slipway.newTeam();
  const { id } = await deploy(team, "elastigroup-azure");
  // The provider cannot send secrets, so only something else can have given them to the group.
  const [resource] = await team.cloudResources("spot");
  (await team.tenant("spot")).put({ ...resource, properties: { ...resource.properties, secrets } });
  const spec = await makeOld(team, "elastigroup-azure", id, 2, { secrets });
  await expectUnchanged(team, id, spec);

  await team.succeed(await team.planEdit(id, { desiredCapacity: 3 }));
  expect((await team.cloudResources("spot"))[0].properties).toMatchObject({ desiredCapacity: 3, secrets });
});
