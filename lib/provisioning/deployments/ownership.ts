import { difference, intersection, union, without } from "es-toolkit";
import * as z from "zod";
import type { Context } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { can } from "@/lib/identity/core/roles";
import { membersAmong, type MemberView, teamMember } from "@/lib/identity/teams/members";
import { dayOf } from "@/lib/platform/calendar";
import { invalid } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import { toDeployment } from "../access/relations";
import { describeTerms } from "../gate/change";
import { passGate } from "../gate/gate";
import { lockDeployment, updateDeployment } from "../store/deployments";
import { notifyAbout, recordChange } from "../store/notify";
import { type Deployment, formerOwners } from "../tables";

async function requireDeployer(ctx: Context, userId: string, path: string): Promise<MemberView> {
  const member = await teamMember(ctx.db, ctx.actor.teamId, userId);
  if (!can(member.role, "deploy"))
    throw invalid([{ path, code: "cannotDeploy", params: { name: member.name } }]);
  return member;
}

/** The spend of earlier days stays the former owner's. The caller holds the deployment's lock. */
export async function handOver(ctx: Context, deployment: Deployment, newOwnerId: string): Promise<void> {
  const { id, ownerId, editorIds, userIds } = deployment;
  if (parseId(newOwnerId).toLowerCase() === ownerId) return;
  const newOwner = await requireDeployer(ctx, newOwnerId, "ownerId");
  await ctx.db
    .insert(formerOwners)
    .values({ deploymentId: id, userId: ownerId, until: dayOf(new Date()) })
    .onConflictDoNothing();
  await updateDeployment(ctx.db, id, {
    ownerId: newOwner.id,
    editorIds: without(editorIds, newOwner.id),
    userIds: without(userIds, newOwner.id),
  });
  await recordChange(ctx, deployment, "deployment.transfer", { to: newOwner.email });
  await notifyAbout(ctx, id, {
    kind: "handedOver",
    audience: { people: [newOwner.id], except: ctx.actor.userId },
  });
}

export const transferDeployment = operation({
  route: "PUT /deployments/{deploymentId}/owner",
  summary: "Hand a deployment to a new owner",
  permission: "deploy",
  relation: toDeployment("own"),
  input: z.object({ deploymentId: z.string(), ownerId: z.string() }),
  async run(ctx, { deploymentId, ownerId }): Promise<void> {
    await passGate(ctx, deploymentId, {
      describe: (ctx, deployment) =>
        describeTerms(ctx, deployment, { ownerId: parseId(ownerId).toLowerCase() }),
      record: (ctx, deployment) => handOver(ctx, deployment, ownerId),
    });
  },
});

export const shareDeployment = operation({
  route: "PUT /deployments/{deploymentId}/shares",
  summary: "Say which other members may use or edit a deployment",
  permission: "deploy",
  relation: toDeployment("own"),
  input: z.object({
    deploymentId: z.string(),
    userIds: z.array(z.string()).max(200).describe("Everyone with whom it is shared"),
    editorIds: z
      .array(z.string())
      .max(200)
      .optional()
      .describe("Those who may also edit it. By default, those who may already"),
  }),
  atomic: true,
  async run(ctx, request): Promise<void> {
    const deployment = await lockDeployment(ctx, request.deploymentId);
    const shared = [...deployment.editorIds, ...deployment.userIds];
    const asked = union(request.userIds, request.editorIds ?? []);
    const people = await membersAmong(ctx.db, ctx.actor.teamId, asked, shared);
    // Only new shares are checked, so that someone who is now a viewer keeps theirs until their role returns.
    for (const { id } of people) if (!shared.includes(id)) await requireDeployer(ctx, id, "userIds");
    const ids = people.map(({ id }) => id);
    const editorIds = intersection(ids, request.editorIds?.map(parseId) ?? deployment.editorIds);
    await updateDeployment(ctx.db, deployment.id, { editorIds, userIds: difference(ids, editorIds) });
    await recordChange(ctx, deployment, "deployment.share", {
      with: people.map(({ email }) => email),
      editors: people.filter(({ id }) => editorIds.includes(id)).map(({ email }) => email),
    });
  },
});
