import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { loadBlueprint } from "@/lib/blueprints/registry";
import * as api from "@/lib/entry/api/operations";
import { accessTo, teamAccount } from "@/lib/identity/accounts/access";
import { problemOf, useSlipwayWithSandboxEngine } from "./support/slipway";

const slipway = useSlipwayWithSandboxEngine();

test.concurrent(
  "clusters get vSwitches of their own beside one file system, which cannot be destroyed under them",
  async () => {
    const team = await slipway.newTeam();
    const storage = await team.deploy("shared-storage", "data");
    const on = async (id, more) => ({ ...(await loadBlueprint(id)).builtOn(storage.outputs), ...more });
    const hpc = await team.deploy(
      "ehpc-cluster-v2",
      "hpc",
      await on("ehpc-cluster-v2", { keyPairName: "lab-key" }),
    );
    const ack = await team.deploy("ack-cluster", "ack", await on("ack-cluster"));
    const { fileSystemId, mountTargetDomain } = storage.outputs;
    const pool = await team.deploy("ack-node-pool", "pool", {
      clusterId: ack.outputs.clusterId,
      keyName: "lab-key",
      ownVswitches: true,
      userData: "#!/bin/sh\necho own",
      sharedStorage: { fileSystemId, mountTargetDomain, directory: "/data/$(id)'" },
    });

    expect([hpc.spec.vswitchCidr, hpc.outputs.fileSystemId]).toEqual(["10.0.1.0/24", fileSystemId]);
    expect([ack.spec.newVswitches.length, pool.spec.newVswitches.length]).toEqual([3, 3]);
    const { userData } = (await team.cloudResources()).find(({ type }) =>
      type.endsWith("NodePool"),
    ).properties;
    const rehearsal = `mkdir() { echo "$2"; }; command() { :; }; mount() { :; }\n${atob(userData).replace(">> /etc/fstab", "| cut -d' ' -f1")}`;
    expect(String(execFileSync("bash", ["-c", rehearsal]))).toBe(
      `/data/$(id)'\n${mountTargetDomain}:/\nown\n`,
    );

    expect((await team.planDestroy(storage.id, true)).clearance.blockers).toEqual([
      { code: "hasDependents", params: { names: "ack, hpc, pool" } },
    ]);
    await team.succeed(await team.planDestroy(hpc.id));
    expect((await team.cloudResources()).map(({ id }) => id)).toEqual(
      expect.arrayContaining(storage.resources.map(({ id }) => id)),
    );

    // A pool is no way into a cluster that is not shared.
    const member = await team.join("member");
    expect(
      (
        await problemOf(
          member.plan("ack-node-pool", "intruder", { clusterId: ack.outputs.clusterId, keyName: "lab-key" }),
        )
      ).issues,
    ).toMatchObject([{ path: "clusterId", code: "notShared" }]);
    const editorIds = [member.actor.userId];
    await api.shareDeployment(team.ctx, { deploymentId: pool.id, userIds: [], editorIds });
    const fetchKubeconfig = () =>
      api.issueKubeconfig(member.ctx, { deploymentId: pool.id, minutes: 60, privateAddress: true });
    expect((await problemOf(fetchKubeconfig())).code).toBe("forbidden");

    await api.shareDeployment(team.ctx, { deploymentId: ack.id, userIds: [], editorIds });
    const { kubeconfig } = await fetchKubeconfig();
    const [, server, token] = /server: (\S+)[^]*token: (\S+)/.exec(kubeconfig);
    const status = async () =>
      (await fetch(`${server}/api/v1/nodes`, { headers: { authorization: `Bearer ${token}` } })).status;
    expect(await status()).toBe(200);
    await api.removeMember(team.ctx, { userId: member.actor.userId, revoke: true });
    expect(await status()).toBe(401);
  },
);

test.concurrent(
  "a pool whose type has sold out is degraded, with the cause and types to take instead",
  async () => {
    const team = await slipway.newTeam();
    const spec = {
      clusterId: (await team.options("ackClusters"))[0].value,
      keyName: "lab-key",
      instanceTypes: ["ecs.g7.xlarge"],
      spotStrategy: "SpotAsPriceGo",
    };
    const { id, account } = await team.deploy("ack-node-pool", "pool", spec);
    await team.collect();
    expect((await team.deployment(id)).degraded).toBeNull();
    await api.shockSandboxMarket(team.ctx, {
      accountId: account.id,
      instanceType: "ecs.g7.xlarge",
      shock: "soldOut",
    });
    await team.collect();
    const equivalents = ["ecs.g6.xlarge", "ecs.g7a.xlarge", "ecs.g8i.xlarge"];
    expect((await team.deployment(id)).degraded).toEqual({
      running: 0,
      wanted: 2,
      cause: "soldOut",
      types: ["ecs.g7.xlarge"],
      equivalents,
    });
    expect(
      (await api.getAdvice(team.ctx, { deploymentId: id })).rows.find(({ name }) => name === "advised"),
    ).toBeUndefined();

    team.ctx.clouds.forget(
      accessTo(team.ctx.vault, await teamAccount(team.ctx.db, team.actor.teamId, account.id)),
    );
    expect((await problemOf(team.plan("ack-node-pool", "another", spec))).issues).toMatchObject([
      { code: "soldOutWithOthers", params: { values: equivalents.join(", ") } },
    ]);
  },
);
