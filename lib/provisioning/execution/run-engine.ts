import { tmpdir } from "node:os";
import { and, eq, isNotNull } from "drizzle-orm";
import { mapValues } from "es-toolkit";
import type { RunHooks } from "@/lib/engine/child-process";
import { State } from "@/lib/engine/internals/state";
import type { EngineResult, EngineTask, Goal } from "@/lib/engine/types";
import { accessTo } from "@/lib/identity/accounts/access";
import type { WorkerServices } from "@/lib/identity/core/context";
import { freeBytes } from "@/lib/platform/disk";
import { found, isAppError } from "@/lib/platform/errors";
import type { Settings } from "@/lib/platform/settings";
import type { Vault } from "@/lib/platform/vault";
import { queuesGoingWithCluster } from "../core/plan";
import type { LoadedRun } from "../store/loaded-deployment";
import { bindingOwner, updateRun } from "../store/runs";
import { type Run, runs } from "../tables";
import { callEngine, requireAllowedRole } from "./call-engine";
import { type EventWriter, openEventWriter } from "./event-writer";
import { openStackOf, putSnapshotBack, RunRefused, snapshot } from "./open-stack";
import { startPreparations, undoInterruptedEmptying } from "./preparations";
import { candidatesFor, possiblyUnrecordedCreations } from "./unrecorded-resources";

export interface RunControl extends Pick<RunHooks, "leaseEnd"> {
  /** The signal aborts when someone cancels the run. */
  signal: AbortSignal;
}

/** An engine that cannot write its state makes resources that it cannot record. */
async function requireDiskSpace({ SLIPWAY_DATA_DIR, SLIPWAY_MIN_FREE_MB }: Settings): Promise<void> {
  for (const folder of [SLIPWAY_DATA_DIR, tmpdir()])
    if ((await freeBytes(folder)) < SLIPWAY_MIN_FREE_MB * 1e6) throw new RunRefused("diskFull");
}

function bindingOf(vault: Vault, run: Run): EngineTask["binding"] {
  return run.status === "applying"
    ? JSON.parse(vault.open(run.sealedBinding ?? "", bindingOwner(run.id)))
    : undefined;
}

async function runWithLog(
  services: WorkerServices,
  loaded: LoadedRun,
  goal: Goal,
  control: RunControl,
  events: EventWriter,
): Promise<EngineResult> {
  const { db, clouds, vault, settings } = services;
  const { run, deployment, account } = loaded;
  requireAllowedRole(settings, account);
  await requireDiskSpace(settings);
  if (run.snapshotId) await putSnapshotBack(services, deployment, run.snapshotId);
  const { state, encryptionSalt } = await openStackOf(services, deployment);
  await snapshot(db, run, state, "before");
  // A run ends only once its engine is known to be dead, so a lock that an earlier one left is stale.
  const unclean = and(eq(runs.deploymentId, run.deploymentId), isNotNull(runs.enginePid));
  const applying = run.status === "applying";
  if (run.trigger === "interruption") await undoInterruptedEmptying(services, loaded, state, events);
  const preparations = startPreparations(services, loaded, state, control.signal, events);
  const possiblyUnrecorded = applying
    ? []
    : await possiblyUnrecordedCreations(services, loaded, state, encryptionSalt);
  const task = {
    goal,
    encryptionSalt,
    binding: bindingOf(vault, run),
    breakLock: (await db.$count(runs, unclean)) > 0,
    refresh: run.refresh,
    prepared: preparations.steps,
    parts: run.plan ? queuesGoingWithCluster(run.plan, loaded.blueprint) : [],
    possiblyUnrecorded,
    candidates: applying
      ? undefined
      : await candidatesFor(services, loaded, state.withPending(possiblyUnrecorded)),
  };
  const result = await callEngine(services, loaded, task, {
    ...control,
    onEvent: events.write,
    prepare: preparations.prepare,
    onStart: (enginePid) => updateRun(services, run.id, { enginePid }),
  });
  services.state.sync(deployment.id);
  if (applying) clouds.forget(accessTo(vault, account));
  const stateNow = async (): Promise<State> =>
    State.fromCheckpoint(found(await services.state.read(deployment.id)));
  // An inspection does not open the deployment's stack, so it clears only its own process id. A failure of either step
  // must not lose the result, and the next run makes up for both.
  await Promise.allSettled([
    result.outcome === "succeeded" &&
      db
        .update(runs)
        .set({ enginePid: null })
        .where(goal.kind === "inspect" ? eq(runs.id, run.id) : unclean),
    (applying || result.recovered) && stateNow().then((after) => snapshot(db, run, after, "after")),
  ]);
  return preparations.settle(result, stateNow);
}

/** Runs the engine once for a run, and stores its log. */
export async function runEngine(
  services: WorkerServices,
  loaded: LoadedRun,
  goal: Goal,
  control: RunControl,
): Promise<EngineResult> {
  const events = await openEventWriter(services, loaded.run.id);
  try {
    return await runWithLog(services, loaded, goal, control, events);
  } catch (error) {
    if (control.signal.aborted && error instanceof RunRefused) return { outcome: "cancelled" };
    if (error instanceof RunRefused)
      return { outcome: "failed", failure: { reason: error.reason, message: error.message } };
    if (!isAppError(error) || error.problem.code !== "cloudError") throw error;
    const { code, message, requestId } = mapValues(error.problem.params ?? {}, String);
    return {
      outcome: "failed",
      failure: { reason: "searchFailed", message: message ?? "", code, requestId },
    };
  } finally {
    await events.flush();
  }
}
