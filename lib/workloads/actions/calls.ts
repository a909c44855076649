import { subSeconds } from "date-fns";
import { and, eq, isNotNull, isNull, lt, or, type SQL } from "drizzle-orm";
import { asSystem, type Context, inTransaction, type Services } from "@/lib/identity/core/context";
import { isUnleased } from "@/lib/platform/db/leases";
import { AppError, found, type Problem } from "@/lib/platform/errors";
import { recordPurchases } from "@/lib/provisioning/store/costings";
import { reservations } from "@/lib/provisioning/tables";
import { ANSWER_LOST, type CallResult, type CallSecrets, type CloudCall } from "../core/cloud-calls";
import { cloudCalls, type StoredCall } from "../tables";
import { followUp } from "../tasks/tasks";

// A request stores its call to the cloud and waits. A worker makes the call, once, and stores the outcome.

/** A call that no worker has taken by then is never made, so that its caller can be told so. */
export const PICKUP_SECONDS = 60;
const LOOK_AGAIN_MS = 5000;

export function callSecretsOwner(callId: string): string {
  return `call:${callId}`;
}

/** Call it in the transaction that audits the change. */
export async function queueCall(
  { db, actor, vault, jobs }: Context,
  deploymentId: string,
  call: CloudCall,
  secrets?: CallSecrets,
): Promise<string> {
  const id = crypto.randomUUID();
  const sealedSecrets = secrets && vault.seal(JSON.stringify(secrets), callSecretsOwner(id));
  await db
    .insert(cloudCalls)
    .values({ id, teamId: actor.teamId, deploymentId, createdBy: actor.userId, call, sealedSecrets });
  await jobs.enqueue(db, "calls", { callId: id });
  return id;
}

/** A call whose outcome is unknown may have bought something, so it counts as a purchase. */
async function settleReservation({ db }: Services, { id, deploymentId, problem }: StoredCall): Promise<void> {
  const own = eq(reservations.id, id);
  if (problem && problem.code !== "outcomeUnknown") return void (await db.delete(reservations).where(own));
  const reserved = await db.select().from(reservations).where(own);
  const orders = reserved.map(({ currency, upfront }) => ({ currency, amount: upfront }));
  await recordPurchases(db, deploymentId, orders);
  await db.update(reservations).set({ upfront: "0" }).where(own);
}

/** The first outcome of a call is the one that counts. */
export async function finishCall(
  services: Services,
  id: string,
  outcome: { result: CallResult } | { problem: Problem },
  onlyIf?: SQL,
): Promise<void> {
  await inTransaction(services, async (services) => {
    const { db, jobs, signals } = services;
    const [call] = await db
      .update(cloudCalls)
      .set({ ...outcome, sealedSecrets: null, finishedAt: new Date() })
      .where(and(eq(cloudCalls.id, id), isNull(cloudCalls.finishedAt), onlyIf))
      .returning();
    if (!call) return;
    await settleReservation(services, call);
    await followUp(asSystem(services, call.teamId, call.createdBy), call);
    await jobs.enqueue(db, "workloads", { deploymentId: call.deploymentId });
    await signals.send(db, `call:${id}`);
  });
}

/** Ends the calls that no worker took, and those whose worker has gone. */
export async function settleLostCalls(services: Services): Promise<void> {
  const untaken = and(
    isNull(cloudCalls.startedAt),
    lt(cloudCalls.createdAt, subSeconds(new Date(), PICKUP_SECONDS)),
  );
  const abandoned = and(isNotNull(cloudCalls.startedAt), isUnleased("call", cloudCalls.id));
  const lost = await services.db
    .select()
    .from(cloudCalls)
    .where(and(isNull(cloudCalls.finishedAt), or(untaken, abandoned)));
  for (const { id, startedAt } of lost)
    await (startedAt
      ? finishCall(services, id, { problem: ANSWER_LOST })
      : finishCall(services, id, { problem: { code: "noWorker" } }, untaken));
}

/** Waits for the worker, then returns the cloud's answer or throws its refusal. */
export async function outcomeOf(services: Services, id: string): Promise<CallResult> {
  let wake = (_signalled: boolean): void => {};
  const unlisten = services.signals.listen(`call:${id}`, () => wake(true));
  const timer = setInterval(() => wake(false), LOOK_AGAIN_MS);
  try {
    for (;;) {
      // Listening starts before reading, so that no signal is missed.
      const woken = new Promise<boolean>((resolve) => (wake = resolve));
      const { result, problem } = found(
        (await services.db.select().from(cloudCalls).where(eq(cloudCalls.id, id)))[0],
      );
      if (problem) throw new AppError(problem.code, problem);
      if (result) return result;
      if (!(await woken)) await settleLostCalls(services);
    }
  } finally {
    clearInterval(timer);
    unlisten();
  }
}
