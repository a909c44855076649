import { and, eq, isNull } from "drizzle-orm";
import { isEqual, isSubset, pick } from "es-toolkit";
import * as z from "zod";
import { audit } from "@/lib/identity/audit/audit";
import { type Context, inTransaction } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { authorize, isAtLeast } from "@/lib/identity/core/roles";
import { roleOf, teamMember } from "@/lib/identity/teams/members";
import { AppError, found, ifRefused } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import { requireRelation } from "@/lib/provisioning/access/relations";
import { passGate } from "@/lib/provisioning/gate/gate";
import type { Verdict } from "@/lib/provisioning/gate/judge";
import { policyOf } from "@/lib/provisioning/guardrails/team-policy";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { notifyAbout } from "@/lib/provisioning/store/notify";
import type { Deployment } from "@/lib/provisioning/tables";
import { awaitAction, describeAction, recordAction } from "../actions/action";
import type { NodeRequest, NodeSummary } from "../core/node-requests";
import { type OpenWorkload, workloadToChange } from "../store/open-workload";
import { openRequestsOf } from "../store/requests";
import { nodeRequests, type StoredRequest } from "../tables";
import { addition } from "./add-nodes";
import type { NodeAction } from "./node-action";
import { detachment, removal, roll } from "./remove-nodes";

export const Consent = z.object({
  typedName: z
    .string()
    .max(200)
    .default("")
    .describe("The deployment's name, to replace nodes of a protected one"),
  requestApproval: z
    .boolean()
    .default(false)
    .describe(
      "Where it needs an approval, asks for one instead of being refused. The answer then has a `requestId`",
    ),
});

export interface NodeOutcome {
  /** Set if nothing was done yet, because it waits for an approval. */
  requestId?: string;
}

/** Edit, but Own to end people's jobs. An instance that is left running is outside every budget, which is for operators. */
export async function mayAsk(
  ctx: Context,
  { deploymentId, ...asked }: { deploymentId: string; endJobs?: boolean; terminate?: boolean },
): Promise<void> {
  await requireRelation(ctx, await teamDeployment(ctx, deploymentId), asked.endJobs ? "own" : "edit");
  if (asked.terminate === false) authorize(ctx.actor, "operate");
}

function actionFor(ctx: Context, workload: OpenWorkload, request: NodeRequest): Promise<NodeAction> {
  switch (request.kind) {
    case "add":
      return addition(ctx, workload, request);
    case "remove":
      return removal(ctx, workload, request);
    case "roll":
      return roll(ctx, workload, request);
    case "detach":
      return detachment(workload, request);
  }
}

async function announce(
  ctx: Context,
  { deploymentId, request, summary, createdBy }: StoredRequest,
  kind: "actionRequested" | "actionApproved" | "actionRejected",
  approvers?: Verdict["approvers"],
): Promise<void> {
  const { teamId, userId } = ctx.actor;
  const { name: by } = await teamMember(ctx.db, teamId, userId);
  await notifyAbout(ctx, deploymentId, {
    kind,
    path: `/deployments/${deploymentId}?tab=nodes`,
    params: { by, request: request.kind, count: summary.count, subject: summary.name ?? "" },
    audience: { people: [createdBy], role: approvers, except: userId },
  });
}

async function storeRequest(
  ctx: Context,
  deployment: Deployment,
  request: NodeRequest,
  summary: NodeSummary,
  { reasons, approvers }: Verdict,
): Promise<string> {
  const { db, actor } = ctx;
  const asked = { createdBy: actor.userId, request, summary, reasons };
  // A double click asks for nothing new. As JSON, it is as it would be stored.
  const same = (await openRequestsOf(db, deployment)).find((open) =>
    isEqual(pick(open, ["createdBy", "request", "summary", "reasons"]), JSON.parse(JSON.stringify(asked))),
  );
  if (same) return same.id;
  const [stored] = await db
    .insert(nodeRequests)
    .values({ ...asked, deploymentId: deployment.id, revision: deployment.liveRevision ?? 0 })
    .returning();
  await audit(db, actor, "node.request", deployment.id, { ...request, reasons });
  await announce(ctx, found(stored), "actionRequested", approvers);
  return found(stored).id;
}

/** Takes a node action through the gate, or to its approvers. */
export async function changeNodes(
  ctx: Context,
  deploymentId: string,
  request: NodeRequest,
  { typedName, requestApproval }: z.input<typeof Consent>,
): Promise<NodeOutcome> {
  const action = await actionFor(ctx, await workloadToChange(ctx, deploymentId), request);
  const { callId, requestId } = await passGate<NodeOutcome & { callId?: string }>(ctx, deploymentId, {
    typedName,
    describe: (ctx, deployment) => describeAction(ctx, deployment, action),
    record: async (ctx, deployment) => ({ callId: await recordAction(ctx, deployment, action) }),
    askForApproval: requestApproval
      ? async (ctx, deployment, verdict) => ({
          requestId: await storeRequest(ctx, deployment, request, action.summary, verdict),
        })
      : undefined,
  });
  await awaitAction(ctx, callId);
  return { requestId };
}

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
  const action = await actionFor(author, await workloadToChange(author, deploymentId), request);
  if (action.summary.count > summary.count || !isSubset(summary.jobs, action.summary.jobs))
    throw new AppError("requestClosed");

  const callId = await passGate(author, deploymentId, {
    // The approver is shown the deployment, and its author has typed the name if that was needed.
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
