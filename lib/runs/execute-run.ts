import { and, eq, inArray, isNotNull, sql } from "drizzle-orm";
import { accessTo, teamAccount } from "@/lib/accounts/access";
import { NO_COST, quotePrice, type Price } from "@/lib/blueprints/price";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { catalogFor } from "@/lib/catalog/catalog";
import type { Services } from "@/lib/context";
import { runs, type Run } from "@/lib/db/schema";
import { revisionOf } from "@/lib/deployments/revisions";
import { teamDeployment } from "@/lib/deployments/store";
import type { EngineResult } from "@/lib/engine/types";
import { messageOf } from "@/lib/errors";
import { deletesWhatItUses, engineTask, type Work } from "./engine-task";
import { openEventWriter } from "./event-writer";
import { recordResult, type Prices } from "./record-result";
import { updateRun } from "./store";

/** Moves a queued run to its working status. A job for a run in any other status finds nothing to do. */
async function claim({ db, signals }: Services, runId: string): Promise<Run | undefined> {
  const [run] = await db
    .update(runs)
    .set({ status: sql`case ${runs.status} when 'planQueued' then 'planning' else 'applying' end` })
    .where(and(eq(runs.id, runId), inArray(runs.status, ["planQueued", "applyQueued"])))
    .returning();
  await signals.send(db, `run:${runId}`);
  return run;
}

async function loadWork({ db }: Services, run: Run): Promise<Work> {
  const deployment = await teamDeployment(db, run.teamId, run.deploymentId);
  return {
    run,
    deployment,
    revision: await revisionOf(db, deployment.id, run.revision),
    account: await teamAccount(db, run.teamId, deployment.accountId),
    blueprint: await loadBlueprint(deployment.blueprintId),
  };
}

/** Both sides are quoted now, so that their difference is the change and not the market's drift. */
async function quoteBothSides(
  services: Services,
  { run, deployment, account, blueprint }: Work,
): Promise<Prices> {
  const catalog = catalogFor(services, account, deployment.region);
  const priceOf = async (revision: number | null): Promise<Price> =>
    revision
      ? quotePrice(blueprint.price((await revisionOf(services.db, deployment.id, revision)).spec), catalog)
      : NO_COST;
  const [priceBefore, priceAfter] = await Promise.all([
    priceOf(deployment.liveRevision),
    priceOf(run.kind === "deploy" ? run.revision : null),
  ]);
  return { priceBefore, priceAfter };
}

async function runEngine(services: Services, work: Work, signal: AbortSignal): Promise<EngineResult> {
  const { db, clouds, engine, vault } = services;
  const { run, account } = work;
  const unsettled = and(eq(runs.deploymentId, run.deploymentId), isNotNull(runs.enginePid));
  const earlier = await db.select({ pid: runs.enginePid }).from(runs).where(unsettled);
  if (earlier.some(({ pid }) => pid && engine.isAlive(pid))) {
    return { outcome: "failed", failure: { reason: "locked", message: "" } };
  }

  const events = await openEventWriter(services, run.id);
  const access = accessTo(vault, account);
  const cloud = await clouds.engineAccess(access);
  try {
    const task = engineTask(vault, work, cloud.secrets, earlier.length > 0);
    const result = await engine.run(task, {
      env: cloud.env,
      signal,
      onStart: (enginePid) => updateRun(services, db, run.id, { enginePid }),
      onEvent: events.write,
    });
    if (result.outcome === "succeeded") await db.update(runs).set({ enginePid: null }).where(unsettled);
    const failure = result.planned && deletesWhatItUses(result.planned.plan, task);
    return failure ? { ...result, outcome: "failed", failure } : result;
  } finally {
    cloud.close();
    if (run.status === "applying") clouds.forget(access);
    await events.flush();
  }
}

/** Plans or applies a run, whichever it is queued for. */
export async function executeRun(services: Services, runId: string): Promise<void> {
  const cancelled = new AbortController();
  const unlisten = services.signals.listen(`cancel:${runId}`, () => cancelled.abort());
  const run = await claim(services, runId);
  try {
    if (!run) return;
    const work = await loadWork(services, run);
    const [result, prices] = await Promise.allSettled([
      runEngine(services, work, cancelled.signal),
      run.status === "planning" ? quoteBothSides(services, work) : undefined,
    ]);
    if (result.status === "rejected") throw result.reason;
    if (prices.status === "rejected") throw prices.reason;
    await recordResult(services, run, result.value, prices.value);
  } catch (err) {
    services.log.error({ err, runId }, "A run failed unexpectedly");
    // Whether the engine had started is unknown here, so the deployment is not assumed to be untouched.
    if (run)
      await recordResult(services, run, {
        outcome: "interrupted",
        failure: { reason: "unknown", message: messageOf(err) },
      });
  } finally {
    unlisten();
  }
}
