import { expect, test } from "vitest";
import * as z from "zod";
import * as api from "@/lib/entry/api/operations";
import { operation } from "@/lib/identity/core/operation";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
const codeOf = async (work) => (await problemOf(work)).code;

async function shared(blueprintId, values) {
  const admin = await slipway.newTeam();
  const [owner, member] = [await admin.join("member"), await admin.join("member")];
  const { id: deploymentId } = await owner.deploy(blueprintId, "lab", values);
  return {
    admin,
    owner,
    member,
    deploymentId,
    share: (more) =>
      api.shareDeployment(owner.ctx, { deploymentId, userIds: [member.actor.userId], ...more }),
    relation: async () => (await member.deployment(deploymentId)).relation,
  };
}

test("an operation that members may call is refused until it says which relation it needs", async () => {
  const { ctx } = await slipway.newTeam();
  const undeclared = operation({ permission: "deploy", input: z.void(), run: async () => "done" });
  expect(await codeOf(undeclared(ctx))).toBe("forbidden");
});

test("a new share is Use, and Edit stays until it is taken away", async () => {
  const { admin, member, share, relation } = await shared("elastigroup-gcp");
  const { userId } = member.actor;
  const seen = [await relation()];
  for (const more of [{}, { editorIds: [userId] }, {}, { editorIds: [] }, { userIds: [] }])
    seen.push(await share(more).then(relation));
  expect(seen).toEqual(["see", "use", "edit", "edit", "use", "see"]);

  await share({ editorIds: [userId] });
  await api.changeRole(admin.ctx, { userId, role: "viewer" });
  member.actor.role = "viewer";
  expect(await relation()).toBe("see");
});

test("Edit scales and extends, and only Own deletes the deployment or its storage", async () => {
  const dataVolumes = [{ volumeType: "ESSD_PL0", size: 20 }];
  const { owner, member, deploymentId, share } = await shared("volcengine-ecs", {
    keyPairName: "lab-key",
    instanceCount: 1,
    dataVolumes,
  });
  await share({ editorIds: [member.actor.userId] });
  await api.setExpiry(owner.ctx, { deploymentId, days: 3 });
  await api.extendExpiry(member.ctx, deploymentId);
  await member.succeed(await member.planEdit(deploymentId, { instanceCount: 2 }));

  const losesVolume = await member.planEdit(deploymentId, { instanceCount: 1 });
  expect(await codeOf(member.confirm(losesVolume))).toBe("forbidden");
  await owner.succeed(losesVolume);

  await api.setProtection(member.ctx, { deploymentId, protect: true });
  expect(await codeOf(api.setProtection(member.ctx, { deploymentId, protect: false }))).toBe("forbidden");
  await api.setProtection(owner.ctx, { deploymentId, protect: false });
  const destroy = await owner.planDestroy(deploymentId);
  for (const work of [
    () => member.confirm(destroy),
    () => member.planDestroy(deploymentId),
    () => api.setExpiry(member.ctx, { deploymentId, days: 1 }),
    () => api.shareDeployment(member.ctx, { deploymentId, userIds: [] }),
  ])
    expect(await codeOf(work())).toBe("forbidden");
});

test("a member reaches into no cluster or file system that Slipway does not manage, unless a locked template names it", async () => {
  const admin = await slipway.newTeam();
  const member = await admin.join("member");
  const first = async (list) => (await admin.options(list))[0].value;
  const pool = await admin.proposal("ack-node-pool", {
    clusterId: await first("ackClusters"),
    keyName: "lab-key",
  });
  const cluster = await admin.proposal("ehpc-cluster", {
    keyPairName: "lab-key",
    volumeSource: "existing",
    volumeId: ` ${await first("fileSystems")} `,
  });
  const refusal = async (proposal) =>
    (await problemOf(api.planDeployment(member.ctx, { ...proposal, name: "lab" }))).issues;
  expect(await refusal(pool)).toMatchObject([{ path: "clusterId", code: "notManaged" }]);
  expect(await refusal(cluster)).toMatchObject([{ path: "volumeId", code: "notManaged" }]);

  const { templateId } = await api.saveTemplate(admin.ctx, { ...pool, name: "Pool", openFields: [] });
  await api.planFromPreset(member.ctx, { ...pool, templateId, name: "lab" });
});
