import { and, eq, isNull } from "drizzle-orm";
import { isSubset } from "es-toolkit";
import * as z from "zod";
import { audit } from "@/lib/identity/audit/audit";
import { type Context, inTransaction } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { isAtLeast } from "@/lib/identity/core/roles";
import { roleOf } from "@/lib/identity/teams/members";
import { AppError, found, ifRefused } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import { requireRelation } from "@/lib/provisioning/access/relations";
import { passGate } from "@/lib/provisioning/gate/gate";
import { policyOf } from "@/lib/provisioning/guardrails/team-policy";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { mayAsk } from "../access/relations";
import { awaitAction, describeAction, recordAction } from "../actions/action";
import { readyWorkload } from "../store/open-workload";
import { nodeRequests, type StoredRequest } from "../tables";
import { actionFor, announce } from "./node-requests";

/** Only the first decision counts. */
async function close(
  ctx: Context,
  stored: StoredRequest,
  decision: "approve" | "reject" | "withdraw",
): Promise<void> {
  const { id, deploymentId, request, reasons } = stored;
  const [closed] = await ctx.db
    .update(nodeRequests)
    .set({ closedAt: new Date() })
    .where(and(eq(nodeRequests.id, id), isNull(nodeRequests.closedAt)))
    .returning();
  if (!closed) throw new AppError("requestClosed");
  await audit(ctx.db, ctx.actor, `node.${decision}`, deploymentId, { ...request, reasons });
  if (decision !== "withdraw")
    await announce(ctx, stored, decision === "approve" ? "actionApproved" : "actionRejected");
}

/** The action is described and judged afresh, as its author's. It goes ahead only if it is no more than was shown. */
async function approve(ctx: Context, stored: StoredRequest, name: string): Promise<void> {
  const { deploymentId, createdBy: userId, request, summary, reasons } = stored;
  const { teamId } = ctx.actor;
  const author: Context = {
    ...ctx,
    actor: { teamId, userId, role: (await roleOf(ctx.db, teamId, userId)) ?? "viewer" },
  };
  await mayAsk(author, { ...request, deploymentId }).catch(
    ifRefused(() => Promise.reject(new AppError("requestClosed"))),
  );
  const shown =
    request.kind === "follow" ? { ...request, maxMonthly: Number(summary.bounds?.limit.amount) } : request;
  const action = await actionFor(author, await readyWorkload(author, deploymentId), shown);
  const { count, jobs, cost } = action.summary;
  const buysMore = Number(cost?.upfront ?? 0) > Number(summary.cost?.upfront ?? 0);
  if (count > summary.count || buysMore || !isSubset(summary.jobs, jobs)) throw new AppError("requestClosed");

  const callId = await passGate(author, deploymentId, {
    // The approver need not type the name, because the request's author has done so where it was needed.
    typedName: name,
    async describe(author, deployment) {
      if (deployment.liveRevision !== stored.revision) throw new AppError("requestClosed");
      return {
        ...(await describeAction(author, deployment, action)),
        approvals: [{ role: ctx.actor.role, reasons }],
      };
    },
    async record(author, deployment) {
      await close({ ...author, actor: ctx.actor }, stored, "approve");
      return recordAction(author, deployment, action);
    },
  });
  await awaitAction(ctx, callId);
}

const Review = z.object({
  deploymentId: z.string(),
  requestId: z.string(),
  decision: z.enum(["approve", "reject", "withdraw"]).describe("An approval also starts the action"),
});

async function requestNamed(
  ctx: Context,
  { deploymentId, requestId }: z.infer<typeof Review>,
): Promise<StoredRequest> {
  const { id } = await teamDeployment(ctx, deploymentId);
  const own = and(eq(nodeRequests.id, parseId(requestId)), eq(nodeRequests.deploymentId, id));
  return found((await ctx.db.select().from(nodeRequests).where(own))[0]);
}

/** Its author or an owner withdraws a request. Anyone else who may approve runs decides it. */
async function mayReview(ctx: Context, review: z.infer<typeof Review>): Promise<void> {
  const { db, actor } = ctx;
  const isAuthor = (await requestNamed(ctx, review)).createdBy === actor.userId;
  if (review.decision === "withdraw")
    return requireRelation(ctx, await teamDeployment(ctx, review.deploymentId), isAuthor ? "see" : "own");
  if (isAuthor) throw new AppError("ownRun");
  if (!isAtLeast(actor.role, (await policyOf(db, actor.teamId)).approvers))
    throw new AppError("forbidden", { params: { permission: "manageTeam" } });
}

export const reviewAction = operation({
  route: "POST /deployments/{deploymentId}/requests/{requestId}",
  summary: "Approve, reject or withdraw a node action that waits for approval",
  permission: ({ decision }) => (decision === "withdraw" ? "deploy" : "approve"),
  relation: mayReview,
  input: Review,
  async run(ctx, review): Promise<void> {
    const stored = await requestNamed(ctx, review);
    if (stored.closedAt) throw new AppError("requestClosed");
    if (review.decision === "approve")
      return approve(ctx, stored, (await teamDeployment(ctx, stored.deploymentId)).name);
    await inTransaction(ctx, (ctx) => close(ctx, stored, review.decision));
  },
});
