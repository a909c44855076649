import { map } from "es-toolkit/compat";
import type { EngineResult } from "@/lib/engine/types";
import { asSystem, type Context, inTransaction, type Services } from "@/lib/identity/core/context";
import { changesAnything } from "../core/plan";
import { ordersBetween } from "../core/setup";
import { outdateDrift } from "../drift/queue";
import { startRun } from "../runs/start-run";
import { claimResources } from "../store/claims";
import { priceKept, recordPurchases } from "../store/costings";
import { updateDeployment } from "../store/deployments";
import { pendingAfterRun } from "../store/former-sizes";
import { markLeftBehind } from "../store/left-behind";
import { bindingOwner, lockRun, moveRun, updateRun } from "../store/runs";
import type { Deployment, Run } from "../tables";
import { afterApply, afterPlan, isUncertain, judgedByState } from "./deployment-changes";
import type { Prices } from "./quote-plan";
import { settleTimedPlan } from "./timed-plan";

/** Stores what a run has changed, together with the sizes that are still to be put back after it. */
async function recordChanges(
  { db }: Context,
  run: Run,
  deployment: Deployment,
  changes: Partial<Deployment>,
): Promise<void> {
  const pending = await pendingAfterRun(db, run, deployment);
  await updateDeployment(db, deployment.id, { ...changes, ...pending }, run.until ? "scaleBack" : undefined);
}

async function recordPlan(
  services: Context,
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
    await recordChanges(services, { ...run, plan }, deployment, {
      appliedRevision: run.revision,
      liveRevision: run.revision,
      price: prices?.priceAfter,
      sizePrices: prices?.sizePrices,
      staleState: deployment.staleState && !run.refresh,
    });
    await outdateDrift(services, deployment, run.refresh);
    return moveRun(services, run, "succeeded", { plan, ...prices });
  }
  const sealedBinding = services.vault.seal(JSON.stringify(binding), bindingOwner(run.id));
  await moveRun(services, run, "planned", { plan, sealedBinding, ...prices });
  if (run.trigger) await settleTimedPlan(services, { ...run, ...prices, status: "planned", plan });
}

async function recordApply(
  ctx: Context,
  run: Run,
  deployment: Deployment,
  result: EngineResult,
): Promise<void> {
  const succeeded = result.outcome === "succeeded";
  const changes = await afterApply(ctx.db, run, deployment, result);
  if (run.kind === "destroy" && succeeded) changes.following = null;
  // What a run leaves half scaled must go back too.
  if (succeeded || (run.until && changes.status)) await recordChanges(ctx, run, deployment, changes);
  else await updateDeployment(ctx.db, deployment.id, changes);
  if (run.kind === "destroy" && succeeded)
    await markLeftBehind(ctx.db, deployment.id, run.plan?.notes?.subscriptions ?? []);
  const kept = succeeded ? await priceKept(run, deployment) : undefined;
  const paid = deployment.price && (kept ?? run.priceBefore);
  if (run.kind === "deploy" && changes.price)
    await recordPurchases(ctx.db, deployment.id, ordersBetween(paid, changes.price));
  await outdateDrift(ctx, { ...deployment, ...changes }, run.refresh && succeeded);
  await moveRun(ctx, run, result.outcome, {
    failure: result.failure ?? null,
    tookEffect: changes.status !== undefined && !result.withoutEffect,
  });
  if (changes.status === "incomplete" && isUncertain(run, result))
    await startRun(ctx, {
      deploymentId: deployment.id,
      kind: "recover",
      revision: run.revision,
      refresh: true,
      trigger: "interruption",
    });
}

/** Ends the phase that the run is in, and brings the deployment up to date with it. */
export async function recordResult(
  services: Services,
  { id, teamId, createdBy, status }: Run,
  result: EngineResult,
  prices?: Prices,
): Promise<void> {
  await inTransaction(asSystem(services, teamId, createdBy), async (ctx) => {
    const { run, deployment } = await lockRun(ctx, id);
    // Another worker has already ended this run as abandoned.
    if (run.status !== status) return;
    await claimResources(ctx.db, deployment.id, map(result.stack?.resources, "id"));
    if (run.status === "planning") return recordPlan(ctx, run, deployment, result, prices);
    await recordApply(ctx, run, deployment, judgedByState(run, result));
  });
}
