import { subSeconds } from "date-fns";
import { and, eq, gt, inArray, isNull, sql, type SQL } from "drizzle-orm";
import { chunk, intersection } from "es-toolkit";
import { map } from "es-toolkit/compat";
import { type WritableScheduler, WRITER } from "@/lib/clouds/writer";
import { accessTo, teamAccount } from "@/lib/identity/accounts/access";
import type { Services } from "@/lib/identity/core/context";
import { nodes } from "@/lib/monitoring/tables";
import type { Db } from "@/lib/platform/db/connection";
import { AppError, found, isAppError, type Problem } from "@/lib/platform/errors";
import { deploymentById } from "@/lib/provisioning/store/deployments";
import { linkLogin } from "@/lib/provisioning/store/logins";
import { callSecretsOwner, finishCall, PICKUP_SECONDS } from "../actions/calls";
import { ANSWER_LOST, type CallResult, type CallSecrets, type CloudCall } from "../core/cloud-calls";
import { supported } from "../store/open-workload";
import { batchJobs, cloudCalls } from "../tables";
import { openForWriting } from "./step";

const JOBS_PER_CANCEL = 50;

/** Marks nodes that someone has asked to end, so that their end does not count as an interruption. */
async function dismiss(db: Db, deploymentId: string, nodeIds: string[]): Promise<CallResult> {
  await db
    .update(nodes)
    .set({ dismissed: true })
    .where(and(eq(nodes.deploymentId, deploymentId), inArray(nodes.id, nodeIds)));
  return {};
}

/** The cancel is recorded here, because E-HPC reports a cancelled job like any other that has ended. */
async function cancel(
  db: Db,
  scheduler: WritableScheduler,
  ofCluster: SQL | undefined,
  numbers: string[],
): Promise<void> {
  await scheduler.cancel(numbers);
  await db
    .update(batchJobs)
    .set({ cancelled: true, state: sql`case when ended_at is null then state else 'cancelled' end` })
    .where(and(ofCluster, inArray(batchJobs.number, numbers)));
}

/** The jobs are listed again before each batch, because one that has started meanwhile must run on. */
async function cancelWaiting(
  db: Db,
  scheduler: WritableScheduler,
  ofCluster: SQL | undefined,
  all: string[],
): Promise<string[]> {
  const cancelled = [];
  for (const batch of chunk(all, JOBS_PER_CANCEL)) {
    const waiting = (await scheduler.openJobs()).filter(({ state }) => state === "queued");
    const numbers = intersection(batch, map(waiting, "number"));
    if (numbers.length > 0) await cancel(db, scheduler, ofCluster, numbers);
    cancelled.push(...numbers);
  }
  return cancelled;
}

async function make(
  services: Services,
  deploymentId: string,
  call: CloudCall,
  secrets: CallSecrets,
): Promise<CallResult> {
  const { db, clouds, vault } = services;
  const deployment = await deploymentById(db, deploymentId);
  const { id, teamId, accountId, region } = deployment;
  // A kubeconfig outlives the deployment that it was issued for.
  if (call.kind === "revokeKubeconfigs") {
    const access = accessTo(vault, await teamAccount(db, teamId, accountId));
    return clouds[WRITER](access, region)
      .revokeKubeconfigs(call.clusterId)
      .then(() => ({}));
  }
  const workload = await openForWriting(services, deployment);
  if (!workload) throw new AppError("notReady");
  const { scheduler, kubernetes, group, power } = workload.controls;
  const clusterId = found(workload.plan.source.ids[0]);
  const ofCluster = and(eq(batchJobs.deploymentId, id), eq(batchJobs.clusterId, clusterId));
  const { script = "", password } = secrets;

  switch (call.kind) {
    case "submitJob":
      return { numbers: [await supported(scheduler).submit({ ...call.job, script, password })] };
    case "cancelJob":
      await cancel(db, supported(scheduler), ofCluster, [call.number]);
      return {};
    case "cancelWaitingJobs":
      return { numbers: await cancelWaiting(db, supported(scheduler), ofCluster, call.numbers) };
    case "addUser":
      await supported(scheduler).addUser({ ...call.user, password: found(password) });
      await linkLogin(db, id, call.user.name, call.memberId);
      return {};
    case "removeUser":
      await supported(scheduler).removeUser(call.name);
      await linkLogin(db, id, call.name, undefined);
      return {};
    case "addNodes": {
      const order = await supported(scheduler).orderNodes(call.queue, workload.plan.template ?? {});
      const { taskId, nodeIds } = await order.place(call.count);
      return { cloudTaskId: taskId, nodeIds };
    }
    case "removeNode":
      return { cloudTaskId: await supported(scheduler).removeNode(call.nodeId) };
    case "cordon":
      await supported(kubernetes).cordon(call.name, call.cordoned);
      return {};
    case "roll": {
      const cloudTaskId = await supported(group).roll(call);
      await dismiss(db, id, call.nodeIds);
      return { cloudTaskId };
    }
    case "stopRoll":
      await supported(group).stopRoll(call.rollId);
      return {};
    case "detach":
      await supported(group).detach(call.nodeId, call.terminate);
      return dismiss(db, id, [call.nodeId]);
    case "power":
      await supported(power)(call.node, call.action, call.keepCharging);
      return {};
  }
}

async function claimAndMake(services: Services, callId: string): Promise<void> {
  const { db, vault, log } = services;
  const untaken = and(
    eq(cloudCalls.id, callId),
    isNull(cloudCalls.startedAt),
    isNull(cloudCalls.finishedAt),
    gt(cloudCalls.createdAt, subSeconds(new Date(), PICKUP_SECONDS)),
  );
  // The secrets are read first, because the claim erases them.
  const [row] = await db.select().from(cloudCalls).where(untaken);
  const [claimed] = await db
    .update(cloudCalls)
    .set({ startedAt: new Date(), sealedSecrets: null })
    .where(untaken)
    .returning();
  if (!row || !claimed) return;

  const { call, sealedSecrets, deploymentId } = row;
  const secrets: CallSecrets = sealedSecrets
    ? JSON.parse(vault.open(sealedSecrets, callSecretsOwner(callId)))
    : {};
  const outcome = await make(services, deploymentId, call, secrets).then(
    (result) => ({ result }),
    (error): { problem: Problem } => {
      if (isAppError(error)) return { problem: error.problem };
      log.error({ err: error, callId, kind: call.kind }, "A call to the cloud failed unexpectedly");
      return { problem: ANSWER_LOST };
    },
  );
  await finishCall(services, callId, outcome);
}

/** Makes a call that the gate has cleared. It is claimed first, so that it is made at most once. */
export async function performCall(services: Services, callId: string): Promise<void> {
  await services.leases.hold("call", callId, () => claimAndMake(services, callId));
}
