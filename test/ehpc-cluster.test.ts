import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { getConnectHints } from "@/lib/provisioning/deployments/get-deployment";
import { removeDeployment } from "@/lib/provisioning/deployments/remove-deployment";
import { confirmRun } from "@/lib/provisioning/runs/confirm-run";
import { actionsOf, causesOf, problemOf, stepOf, useSlipway } from "./support/slipway";

const slipway = useSlipway();
const idOf = (deployment, name) => deployment.resources.find((resource) => resource.name === name)?.id;

describe("the life of a cluster, through the real engine", () => {
  let team, deployment;

  test("plans six resources and their price, and creates nothing until confirmed", async () => {
    team = await slipway.newTeam();
    const run = await team.plan("ehpc-cluster", "lab", {
      loginMethod: "password",
      password: "Correct-Horse7",
    });
    expect(actionsOf(run)).toEqual({
      vpc: "create",
      vswitch: "create",
      "security-group": "create",
      "file-system": "create",
      "mount-target": "create",
      cluster: "create",
    });
    expect(stepOf(run, "cluster").changes).toEqual(
      expect.arrayContaining([
        { path: "computeCount", after: 2, causesReplacement: false },
        { path: "password", after: { hidden: "secret" }, causesReplacement: false },
        { path: "vpcId", after: { hidden: "unknown" }, causesReplacement: false },
      ]),
    );
    // Three ecs.c7.xlarge at 0.80, each with a 40 GB disk at 0.084.
    expect(run.priceAfter.totals).toEqual([
      { currency: "CNY", hourly: "2.652", monthly: "1935.96", upfront: "0" },
    ]);
    expect(run.priceBefore.totals).toEqual([]);
    expect(await team.cloudResources()).toEqual([]);

    deployment = await team.succeed(run);
    expect(deployment.status).toBe("ready");
    expect((await team.cloudResources()).map(({ id }) => id).sort()).toEqual(
      deployment.resources.map(({ id }) => id).sort(),
    );
    expect(deployment.outputs.clusterId).toBe(idOf(deployment, "cluster"));
    // These are stored data: a different project, parent, type or name would replace a user's resources.
    const state = readFileSync(
      join(slipway.folder, "state/.pulumi/stacks/slipway", `${deployment.id}.json`),
      "utf8",
    );
    expect(
      JSON.parse(state)
        .checkpoint.latest.resources.map(({ urn }) => urn.replaceAll(deployment.id, "ID"))
        .sort(),
    ).toEqual([
      "urn:pulumi:ID::slipway::alicloud:ecs/securityGroup:SecurityGroup::security-group",
      "urn:pulumi:ID::slipway::alicloud:ehpc/cluster:Cluster::cluster",
      "urn:pulumi:ID::slipway::alicloud:nas/fileSystem:FileSystem::file-system",
      "urn:pulumi:ID::slipway::alicloud:nas/mountTarget:MountTarget::mount-target",
      "urn:pulumi:ID::slipway::alicloud:vpc/network:Network::vpc",
      "urn:pulumi:ID::slipway::alicloud:vpc/switch:Switch::vswitch",
      "urn:pulumi:ID::slipway::pulumi:providers:alicloud::cloud",
      "urn:pulumi:ID::slipway::pulumi:pulumi:Stack::slipway-ID",
    ]);
    expect(await getConnectHints(team.ctx, deployment.id)).toEqual([
      { label: "ssh", command: expect.stringMatching(/^ssh root@203\.0\.113\.\d+$/) },
      { label: "sshClosed" },
    ]);
  });

  test("after a restart, saving with no change plans no change and makes no revision", async () => {
    await slipway.services.stop();
    await slipway.start();
    const run = await team.planEdit(deployment.id);
    expect(actionsOf(run)).toEqual({});
    expect(run).toMatchObject({ status: "succeeded", revision: 1 });
  });

  test("updates a description in place", async () => {
    const run = await team.planEdit(deployment.id, {
      description: "Protein folding",
      sshSources: "198.51.100.7",
    });
    expect(actionsOf(run)).toEqual({ cluster: "update", "ssh-198.51.100.7/32": "create" });
    expect(stepOf(run, "cluster").changes).toEqual([
      { path: "description", after: "Protein folding", causesReplacement: false },
    ]);
    expect(idOf(await team.succeed(run), "cluster")).toBe(idOf(deployment, "cluster"));
  });

  test("a field that the provider would ignore, or a new password, replaces the cluster", async () => {
    expect(causesOf(await team.planEdit(deployment.id, { systemDiskSize: 80 }), "cluster")).toEqual([
      "systemDiskSize",
    ]);
    expect(causesOf(await team.planEdit(deployment.id, { password: "Another-Horse8" }), "cluster")).toEqual([
      "password",
    ]);
  });

  test("a replacement names its cause, needs the name typed and keeps the file system", async () => {
    const run = await team.planEdit(deployment.id, { computeCount: 4 });
    expect(actionsOf(run)).toEqual({ cluster: "replace" });
    expect(stepOf(run, "cluster")).toMatchObject({
      deleteFirst: false,
      changes: [{ path: "computeCount", before: 2, after: 4, causesReplacement: true }],
    });
    expect([run.priceBefore.totals[0].hourly, run.priceAfter.totals[0].hourly]).toEqual(["2.652", "4.42"]);
    expect((await problemOf(confirmRun(team.ctx, { runId: run.id, typedName: "lap" }))).issues[0].code).toBe(
      "typeName",
    );

    const replaced = await team.succeed(run);
    expect(idOf(replaced, "cluster")).not.toBe(idOf(deployment, "cluster"));
    expect(idOf(replaced, "file-system")).toBe(idOf(deployment, "file-system"));
  });

  test.each([
    ["zone", { zoneId: "cn-hangzhou-j" }],
    ["network", { vpcCidr: "192.168.0.0/16", vswitchCidr: "192.168.1.0/24" }],
  ])("moving to another %s keeps the file system", async (_what, changes) => {
    const run = await team.planEdit(deployment.id, changes);
    expect(actionsOf(run)).toMatchObject({
      vswitch: "replace",
      "mount-target": "replace",
      cluster: "replace",
    });
    expect(idOf(await team.succeed(run), "file-system")).toBe(idOf(deployment, "file-system"));
  });

  test("refuses to take its own file system for an existing one, which would delete it", async () => {
    const run = await team.planEdit(deployment.id, {
      volumeSource: "existing",
      volumeId: idOf(deployment, "file-system"),
    });
    expect(run).toMatchObject({
      status: "failed",
      failure: { reason: "deletesWhatItUses", resource: { name: "file-system" } },
    });
  });

  test("destroys all but the file system, and a new cluster mounts it again", async () => {
    const run = await team.planDestroy(deployment.id, true);
    expect(stepOf(run, "file-system").action).toBe("same");
    expect(run.priceAfter.lines).toEqual([{ label: "keptStorage", byUsage: true }]);
    expect(await team.succeed(run)).toMatchObject({
      status: "storageKept",
      price: { lines: [{ label: "keptStorage" }] },
    });
    expect((await team.cloudResources()).map(({ id }) => id)).toEqual([idOf(deployment, "file-system")]);
    expect((await problemOf(removeDeployment(team.ctx, deployment.id))).code).toBe("hasResources");

    // With nothing but the file system left, keeping it must not turn into "destroy everything".
    await team.succeed(await team.planDestroy(deployment.id, true));
    expect(await team.cloudResources()).toHaveLength(1);

    const again = await team.succeed(await team.planEdit(deployment.id));
    expect(again.outputs.fileSystemId).toBe(idOf(deployment, "file-system"));
  });

  test("destroys everything, and then frees the name", async () => {
    const run = await team.planDestroy(deployment.id);
    expect(Object.values(actionsOf(run))).toEqual(Array(7).fill("delete"));
    expect(await team.succeed(run)).toMatchObject({ status: "destroyed", resources: [] });
    expect(await team.cloudResources()).toEqual([]);
    await removeDeployment(team.ctx, deployment.id);
    expect((await team.plan("ehpc-cluster", "lab", { keyPairName: "lab-key" })).status).toBe("planned");
  });
});

test("builds only the cluster in an existing network, and leaves that network when destroyed", async () => {
  const team = await slipway.newTeam();
  const first = async (list, params?) => (await team.options(list, params))[0].value;
  const zoneId = "cn-hangzhou-j";
  const vpcId = await first("vpcs");
  const volumeId = await first("fileSystems");
  const volumeMountpoint = await first("mountTargets", { fileSystemId: volumeId });
  const deployment = await team.deploy("ehpc-cluster", "guest", {
    keyPairName: "lab-key",
    deployMode: "Simple",
    ...{ zoneId, vpcSource: "existing", vpcId },
    ...{ vswitchSource: "existing", vswitchId: await first("vswitches", { vpcId, zoneId }) },
    ...{ securityGroupSource: "existing", securityGroupId: await first("securityGroups", { vpcId }) },
    ...{ volumeSource: "existing", volumeId, volumeMountpoint },
    additionalVolumes: [
      { volumeId, volumeMountpoint, localDirectory: "/data", roles: [{ name: "compute" }] },
    ],
    applications: [{ tag: "OpenMPI_3.0.0" }],
    postInstallScripts: [{ url: "https://example.com/setup.sh", args: "--name '${x}' \"y\"" }],
  });
  expect(deployment.resources.map(({ name }) => name)).toEqual(["cluster"]);
  expect((await getConnectHints(team.ctx, deployment.id))[0].command).toMatch(/^ssh -i lab-key\.pem root@/);
  expect(actionsOf(await team.planEdit(deployment.id))).toEqual({});

  await team.succeed(await team.planDestroy(deployment.id, true));
  expect(await team.cloudResources()).toEqual([]);
  expect(await first("vpcs")).toBe(vpcId);
});
