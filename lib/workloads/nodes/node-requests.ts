import { and, eq, getTableColumns, isNull } from "drizzle-orm";
import { filterAsync, isEqual, pick } from "es-toolkit";
import * as z from "zod";
import { audit } from "@/lib/identity/audit/audit";
import type { Context } from "@/lib/identity/core/context";
import { users } from "@/lib/identity/tables";
import { nameOfUser, roleOf } from "@/lib/identity/teams/members";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import { includes, relationOf } from "@/lib/provisioning/core/relation";
import { passGate } from "@/lib/provisioning/gate/gate";
import type { Verdict } from "@/lib/provisioning/core/verdict";
import { notifyAbout } from "@/lib/provisioning/store/notify";
import type { Deployment } from "@/lib/provisioning/tables";
import { awaitAction, describeAction, recordAction } from "../actions/action";
import type { NodeRequest, NodeSummary } from "../core/node-requests";
import { type OpenWorkload, readyWorkload } from "../store/open-workload";
import { nodeRequests, type StoredRequest } from "../tables";
import { addition } from "./add-nodes";
import { followAdvisor } from "./start-following";
import type { NodeAction } from "./node-action";
import { detachment, removal } from "./remove-nodes";
import { roll } from "./roll";
import { upgrade } from "./upgrade";

/** A request lapses when another revision is applied, and is set aside while its author lacks Edit. */
export async function openRequestsOf(
  db: Db,
  deployment: Deployment,
): Promise<(StoredRequest & { author: string })[]> {
  const { id, teamId, liveRevision } = deployment;
  const isOpen = and(isNull(nodeRequests.closedAt), eq(nodeRequests.revision, liveRevision ?? 0));
  const open = await db
    .select({ ...getTableColumns(nodeRequests), author: users.name })
    .from(nodeRequests)
    .innerJoin(users, eq(users.id, nodeRequests.createdBy))
    .where(and(eq(nodeRequests.deploymentId, id), isOpen))
    .orderBy(nodeRequests.createdAt);
  return filterAsync(open, async ({ createdBy: userId }) => {
    const role = await roleOf(db, teamId, userId);
    return role !== undefined && includes(relationOf({ role, userId }, deployment, false), "edit");
  });
}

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
  /** This is set if nothing was done yet, because the action waits for an approval. */
  requestId?: string;
  /** The action adds this to the cost. For a roll, it is the most that the extra nodes cost while they run. */
  cost?: NodeSummary["cost"];
}

export function actionFor(ctx: Context, workload: OpenWorkload, request: NodeRequest): Promise<NodeAction> {
  switch (request.kind) {
    case "add":
      return addition(ctx, workload, request);
    case "remove":
      return removal(ctx, workload, request);
    case "roll":
      return roll(ctx, workload, request);
    case "upgrade":
      return upgrade(ctx, workload, request);
    case "follow":
      return followAdvisor(ctx, workload, request);
    case "detach":
      return detachment(workload, request);
  }
}

export async function announce(
  ctx: Context,
  { deploymentId, request, summary, createdBy }: StoredRequest,
  kind: "actionRequested" | "actionApproved" | "actionRejected",
  approvers?: Verdict["approvers"],
): Promise<void> {
  const { userId } = ctx.actor;
  const by = await nameOfUser(ctx.db, userId);
  await notifyAbout(ctx, deploymentId, {
    kind,
    path: `/deployments/${deploymentId}?tab=${request.kind === "upgrade" ? "pools" : "nodes"}`,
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
  // A double click must not store a second request. The JSON round trip drops what storing would.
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
  const action = await actionFor(ctx, await readyWorkload(ctx, deploymentId), request);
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
  return { requestId, cost: action.summary.cost };
}
