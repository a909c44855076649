import { statfs } from "node:fs/promises";
import { tmpdir } from "node:os";
import { and, eq, isNotNull } from "drizzle-orm";
import { mapValues } from "es-toolkit";
import { accessTo } from "@/lib/accounts/access";
import type { Services } from "@/lib/context";
import { runs } from "@/lib/db/schema";
import { State } from "@/lib/engine/internals/state";
import type { EngineResult, Goal } from "@/lib/engine/types";
import { found, isAppError } from "@/lib/errors";
import type { Settings } from "@/lib/settings";
import { snapshot } from "@/lib/snapshots/store";
import { callEngine } from "./call-engine";
import { candidatesFor } from "./candidates";
import { doubtfulCreations } from "./doubt";
import { emptyBeforeDeletion } from "./empty-before-deletion";
import { bindingOf, type Work } from "./engine-task";
import { type EventWriter, openEventWriter } from "./event-writer";
import type { Hold } from "./execute-run";
import { openStackOf, RunRefused } from "./open-stack";
import { updateRun } from "./store";

/** An engine that cannot write its state makes resources that it cannot record. */
async function requireDiskSpace({ SLIPWAY_DATA_DIR, SLIPWAY_MIN_FREE_MB }: Settings): Promise<void> {
  for (const folder of [SLIPWAY_DATA_DIR, tmpdir()]) {
    const { bavail, bsize } = await statfs(folder);
    if (bavail * bsize < SLIPWAY_MIN_FREE_MB * 1e6) throw new RunRefused("diskFull");
  }
}

async function runWithLog(
  services: Services,
  work: Work,
  goal: Goal,
  hold: Hold,
  events: EventWriter,
): Promise<EngineResult> {
  const { db, clouds, vault, settings } = services;
  const { run, deployment, account } = work;
  await requireDiskSpace(settings);
  const { state, encryptionSalt } = await openStackOf(services, deployment);
  await snapshot(db, run, state, "before");
  // A run ends only once its engine is known to be dead, so a lock that an earlier one left is stale.
  const unclean = and(eq(runs.deploymentId, run.deploymentId), isNotNull(runs.enginePid));
  const applying = run.status === "applying";
  const doubtful = applying ? [] : await doubtfulCreations(services, work, state, encryptionSalt);
  const task = {
    goal,
    encryptionSalt,
    binding: bindingOf(vault, run),
    breakLock: (await db.$count(runs, unclean)) > 0,
    refresh: run.refresh,
    doubtful,
    candidates: applying ? undefined : await candidatesFor(services, work, state.withPending(doubtful)),
  };
  // With another state the engine will refuse the plan, so nothing may be touched for it.
  if (task.binding?.stateDigest === state.digest) {
    const log = (text: string): void => events.write({ type: "log", text, at: new Date().toISOString() });
    await emptyBeforeDeletion(services, work, state, { signal: hold.signal, log });
  }
  const result = await callEngine(services, work, task, {
    ...hold,
    onEvent: events.write,
    onStart: (enginePid) => updateRun(services, db, run.id, { enginePid }),
  });
  if (applying) clouds.forget(accessTo(vault, account));
  // An inspection does not open the deployment's stack, so it says nothing of that stack's lock.
  // Neither of these may cost the result: the next run makes up for both.
  await Promise.allSettled([
    result.outcome === "succeeded" &&
      db
        .update(runs)
        .set({ enginePid: null })
        .where(goal.kind === "inspect" ? eq(runs.id, run.id) : unclean),
    (applying || result.recovered) &&
      services.state
        .read(deployment.id)
        .then((text) => snapshot(db, run, State.fromCheckpoint(found(text)), "after")),
  ]);
  return result;
}

/** Runs the engine once for a run, and stores its log. */
export async function runEngine(
  services: Services,
  work: Work,
  goal: Goal,
  hold: Hold,
): Promise<EngineResult> {
  const events = await openEventWriter(services, work.run.id);
  try {
    return await runWithLog(services, work, goal, hold, events);
  } catch (error) {
    if (hold.signal.aborted && error instanceof RunRefused) return { outcome: "cancelled" };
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
