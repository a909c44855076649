import { and, eq, isNotNull } from "drizzle-orm";
import { accessTo } from "@/lib/accounts/access";
import type { Services } from "@/lib/context";
import { runs } from "@/lib/db/schema";
import { secretsOf } from "@/lib/deployments/revisions";
import type { EngineResult, Goal } from "@/lib/engine/types";
import { bindingOf, stackOf, type Work } from "./engine-task";
import { openEventWriter } from "./event-writer";
import { updateRun } from "./store";

/** Runs the engine once for a run, with the account's credentials, and stores its log. */
export async function runEngine(
  services: Services,
  { run, deployment, revision, account }: Work,
  goal: Goal,
  signal: AbortSignal,
): Promise<EngineResult> {
  const { db, clouds, engine, vault } = services;
  const unsettled = and(eq(runs.deploymentId, run.deploymentId), isNotNull(runs.enginePid));
  const earlier = await db.select({ pid: runs.enginePid }).from(runs).where(unsettled);
  if (earlier.some(({ pid }) => pid && engine.isAlive(pid)))
    return { outcome: "failed", failure: { reason: "locked", message: "" } };

  const events = await openEventWriter(services, run.id);
  const access = accessTo(vault, account);
  const cloud = await clouds.engineAccess(access);
  try {
    const secrets = [...clouds.secretsOf(access), ...Object.values(secretsOf(vault, revision))];
    const result = await engine.run(
      {
        ...stackOf(vault, deployment),
        goal,
        binding: bindingOf(vault, run),
        breakLock: earlier.length > 0,
        secrets,
      },
      {
        env: cloud.env,
        signal,
        onStart: (enginePid) => updateRun(services, db, run.id, { enginePid }),
        onEvent: events.write,
      },
    );
    // An inspection does not open the deployment's stack, so it says nothing of that stack's lock.
    if (result.outcome === "succeeded")
      await db
        .update(runs)
        .set({ enginePid: null })
        .where(goal.kind === "inspect" ? eq(runs.id, run.id) : unsettled);
    return result;
  } finally {
    cloud.close();
    if (run.status === "applying") clouds.forget(access);
    await events.flush();
  }
}
