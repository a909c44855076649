import { addMilliseconds } from "date-fns";
import { and, desc, eq, isNotNull } from "drizzle-orm";
import type { Price } from "@/lib/blueprints/price";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { EngineResult, ResourceRecord } from "@/lib/engine/types";
import { asTimer, inTransaction, type Services } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { expiring } from "../core/expiry-times";
import { changesAnything } from "../core/plan";
import { startRun } from "../runs/start-run";
import { claimResources } from "../store/claims";
import { updateDeployment } from "../store/deployments";
import { bindingOwner, lockRun, moveRun, updateRun } from "../store/runs";
import { type Deployment, drifts, type Run, runs } from "../tables";
import { settleTimedPlan } from "./timed-plan";
import { mayHaveUnrecordedResources } from "./unrecorded-resources";

export interface Prices {
  priceBefore: Price;
  priceAfter: Price;
}

const stopped = { liveRevision: null, price: null };

/** Machines that a run made before it stopped are billed like any others. */
async function partlyMade(
  deployment: Deployment,
  resources: ResourceRecord[],
  running: Partial<Deployment>,
): Promise<Partial<Deployment>> {
  const { resourceTypes } = await loadBlueprint(deployment.blueprintId);
  const hasMachines = resources.some(({ type }) => resourceTypes[type]?.category === "compute");
  return { ...(hasMachines ? !deployment.liveRevision && running : stopped), status: "incomplete" };
}

/** What an apply leaves of the deployment. */
async function afterApply(
  run: Run,
  deployment: Deployment,
  { outcome, stack, unsettled }: EngineResult,
): Promise<Partial<Deployment>> {
  if (!stack && !unsettled && outcome !== "interrupted") return {};
  const { resources } = stack ?? deployment;
  const { expiresAt, status } = deployment;
  // A lifetime counts from the apply, however long its plan waited for approval.
  const begins = expiresAt && status !== "ready" && status !== "incomplete";
  const applied = {
    ...stack,
    appliedRevision: run.revision,
    ...(begins && expiring(addMilliseconds(expiresAt, Number(run.confirmedAt) - +run.createdAt))),
  };
  const running = { liveRevision: run.revision, price: run.priceAfter };

  // An import takes effect in one write, and makes nothing that could be left over.
  if (run.kind === "import")
    return outcome === "succeeded" ? { ...applied, ...running, status: "ready", imported: true } : {};
  if (outcome === "succeeded" && run.kind === "deploy")
    return {
      ...applied,
      ...running,
      status: resources.some(({ broken }) => broken) ? "incomplete" : "ready",
    };
  if (outcome === "succeeded") {
    return {
      ...applied,
      ...stopped,
      outputs: {},
      imported: false,
      ...expiring(null),
      status: resources.length > 0 ? "storageKept" : "destroyed",
    };
  }
  return { ...applied, ...(await partlyMade(deployment, resources, running)) };
}

/** A plan can learn from the cloud what an earlier apply left. */
async function afterPlan(
  tx: Db,
  deployment: Deployment,
  { stack }: EngineResult,
): Promise<Partial<Deployment>> {
  if (!stack || deployment.status !== "incomplete")
    return { resources: stack?.resources ?? deployment.resources };
  const [last] = await tx
    .select()
    .from(runs)
    .where(and(eq(runs.deploymentId, deployment.id), eq(runs.kind, "deploy"), isNotNull(runs.confirmedAt)))
    .orderBy(desc(runs.number))
    .limit(1);
  return {
    ...stack,
    ...(await partlyMade(deployment, stack.resources, {
      liveRevision: deployment.appliedRevision,
      price: last?.priceAfter,
    })),
  };
}

async function recordPlan(
  services: Services,
  run: Run,
  deployment: Deployment,
  result: EngineResult,
  prices?: Prices,
): Promise<void> {
  const { planned, outcome, failure, recovered = [] } = result;
  await updateDeployment(services.db, deployment.id, await afterPlan(services.db, deployment, result));
  if (recovered.length > 0) await updateRun(services, run.id, { recovered });
  if (!planned || outcome !== "succeeded")
    return moveRun(services, run, outcome, { failure, plan: planned?.plan });
  if (run.cancelRequestedAt) return moveRun(services, run, "cancelled");

  const { plan, binding } = planned;
  if (deployment.status === "ready" && run.kind === "deploy" && !changesAnything(plan)) {
    await updateDeployment(services.db, deployment.id, {
      appliedRevision: run.revision,
      liveRevision: run.revision,
      price: prices?.priceAfter,
    });
    if (run.refresh) await services.db.delete(drifts).where(eq(drifts.deploymentId, deployment.id));
    return moveRun(services, run, "succeeded", { plan, ...prices });
  }
  const sealedBinding = services.vault.seal(JSON.stringify(binding), bindingOwner(run.id));
  await moveRun(services, run, "planned", { plan, sealedBinding, ...prices });
  if (run.trigger)
    await settleTimedPlan(services, { ...run, ...prices, status: "planned", plan }, deployment);
}

/** Ends the phase that the run is in, and brings the deployment up to date with it. */
export async function recordResult(
  services: Services,
  { id, teamId, createdBy, status }: Run,
  result: EngineResult,
  prices?: Prices,
): Promise<void> {
  await inTransaction(asTimer(services, teamId, createdBy), async (ctx) => {
    const { run, deployment } = await lockRun(ctx, id);
    // Another worker has given this one up for dead.
    if (run.status !== status) return;
    await claimResources(
      ctx.db,
      deployment.id,
      (result.stack?.resources ?? []).map(({ id }) => id),
    );
    if (run.status === "planning") return recordPlan(ctx, run, deployment, result, prices);
    const changes = await afterApply(run, deployment, result);
    await updateDeployment(ctx.db, deployment.id, changes);
    await ctx.db.delete(drifts).where(eq(drifts.deploymentId, deployment.id));
    const ending = { status: result.outcome, failure: result.failure ?? null };
    await moveRun(ctx, run, ending.status, { failure: ending.failure });
    const unsure =
      result.unsettled ||
      result.outcome === "interrupted" ||
      mayHaveUnrecordedResources({ ...run, ...ending });
    if (changes.status === "incomplete" && unsure) {
      await startRun(ctx, {
        deploymentId: deployment.id,
        kind: "recover",
        revision: run.revision,
        refresh: true,
        trigger: "interruption",
      });
    }
  });
}
