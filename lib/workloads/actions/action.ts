import { audit } from "@/lib/identity/audit/audit";
import type { AuditAction } from "@/lib/identity/core/audit-actions";
import { type Context, inTransaction } from "@/lib/identity/core/context";
import type { Outlay } from "@/lib/identity/core/spending";
import type { JsonObject } from "@/lib/platform/json";
import { type Change, unchanged } from "@/lib/provisioning/gate/change";
import { passGate } from "@/lib/provisioning/gate/gate";
import { recordChange } from "@/lib/provisioning/store/notify";
import { type Deployment, reservations } from "@/lib/provisioning/tables";
import type { CallResult, CallSecrets, CloudCall } from "../core/cloud-calls";
import { type NewTask, startTask } from "../tasks/tasks";
import { outcomeOf, queueCall } from "./calls";

/** An action is done inside a deployment without a plan. It is a cloud call, a task, or both. */
export interface Action {
  audit: [AuditAction, JsonObject];
  /** The action is the actor's own daily work, so the owner is not told. */
  quiet?: boolean;
  call?: CloudCall;
  secrets?: CallSecrets;
  task?: NewTask;
  /** Stores what the action itself changes. */
  store?(ctx: Context, deployment: Deployment): Promise<void>;
  /** This outlay counts in the budgets until a collection has seen its effect. */
  reserves?: Outlay;
}

/** A gated action can start, stop or delete a machine. */
export interface GatedAction extends Action {
  /** Says how the action differs from leaving the deployment as it is. It runs under the deployment's lock. */
  describe(ctx: Context, deployment: Deployment): Promise<Partial<Change>>;
}

export async function describeAction(
  ctx: Context,
  deployment: Deployment,
  action: GatedAction,
): Promise<Change> {
  const present = await unchanged(ctx, deployment);
  return { ...present, ...(await action.describe(ctx, deployment)) };
}

/** Call it in a transaction. Returns the id of the call to wait for, if there is one. */
export async function recordAction(
  ctx: Context,
  deployment: Deployment,
  { audit: [name, details], call, secrets, task, reserves, quiet, store }: Action,
): Promise<string | undefined> {
  const { id: deploymentId } = deployment;
  await (quiet
    ? audit(ctx.db, ctx.actor, name, deploymentId, details)
    : recordChange(ctx, deployment, name, details));
  await store?.(ctx, deployment);
  const callId = call && (await queueCall(ctx, deploymentId, call, secrets));
  const id = task ? await startTask(ctx, deploymentId, task, callId) : callId;
  if (id && reserves) await ctx.db.insert(reservations).values({ ...reserves, id, deploymentId });
  if (!callId) await ctx.jobs.enqueue(ctx.db, "workloads", { deploymentId });
  return callId;
}

export async function awaitAction(ctx: Context, callId: string | undefined): Promise<CallResult> {
  return callId ? outcomeOf(ctx, callId) : {};
}

/** Takes an action through the gate, and waits for the cloud's answer. */
export async function act(ctx: Context, deploymentId: string, action: GatedAction): Promise<CallResult> {
  const callId = await passGate(ctx, deploymentId, {
    describe: (ctx, deployment) => describeAction(ctx, deployment, action),
    record: (ctx, deployment) => recordAction(ctx, deployment, action),
  });
  return awaitAction(ctx, callId);
}

/** Skips the gate for an action that starts and stops no machine, such as adding a user or cancelling a job. */
export async function actInside(
  ctx: Context,
  deployment: Deployment,
  action: Action & { describe?: never },
): Promise<CallResult> {
  return awaitAction(ctx, await inTransaction(ctx, (ctx) => recordAction(ctx, deployment, action)));
}
