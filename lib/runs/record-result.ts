import type { Price } from "@/lib/blueprints/price";
import { RESOURCE_CATEGORIES } from "@/lib/blueprints/resources/types";
import { claim } from "@/lib/collection/attribution";
import type { Services } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import type { Deployment, Run } from "@/lib/db/schema";
import { updateDeployment } from "@/lib/deployments/store";
import type { EngineResult } from "@/lib/engine/types";
import { changesAnything } from "./status";
import { bindingOwner, finishRun, lockRun, updateRun } from "./store";

export interface Prices {
  priceBefore: Price;
  priceAfter: Price;
}

/** What an apply leaves of the deployment. */
function afterApply(run: Run, deployment: Deployment, { outcome, stack }: EngineResult): Partial<Deployment> {
  if (!stack && outcome !== "interrupted") return {};
  const { resources } = stack ?? deployment;
  const applied = { ...stack, appliedRevision: run.revision };
  const running = { liveRevision: run.revision, price: run.priceAfter };
  const stopped = { liveRevision: null, price: null };

  // An import takes effect in one write, and makes nothing that could be left over.
  if (run.kind === "import")
    return outcome === "succeeded" ? { ...applied, ...running, status: "ready", imported: true } : {};
  if (outcome === "succeeded" && run.kind === "deploy") return { ...applied, ...running, status: "ready" };
  if (outcome === "succeeded") {
    return {
      ...applied,
      ...stopped,
      outputs: {},
      imported: false,
      status: resources.length > 0 ? "storageKept" : "destroyed",
    };
  }
  // Machines that a run made before it stopped are billed like any others.
  const hasMachines = resources.some(({ type }) => RESOURCE_CATEGORIES.get(type) === "compute");
  return {
    ...applied,
    ...(hasMachines ? !deployment.liveRevision && running : stopped),
    status: "incomplete",
  };
}

async function recordPlan(
  services: Services,
  tx: Db,
  run: Run,
  deployment: Deployment,
  result: EngineResult,
  prices?: Prices,
): Promise<void> {
  const { planned, outcome, failure, stack, encryptionSalt } = result;
  if (stack) await updateDeployment(tx, deployment.id, { resources: stack.resources, encryptionSalt });
  if (!planned || outcome !== "succeeded")
    return finishRun(services, tx, run, { status: outcome, failure, plan: planned?.plan });
  if (run.cancelRequestedAt) return finishRun(services, tx, run, { status: "cancelled" });

  const { plan, binding } = planned;
  if (deployment.status === "ready" && run.kind === "deploy" && !changesAnything(plan)) {
    await updateDeployment(tx, deployment.id, {
      appliedRevision: run.revision,
      liveRevision: run.revision,
      price: prices?.priceAfter,
    });
    return finishRun(services, tx, run, { status: "succeeded", plan, ...prices });
  }
  const sealedBinding = services.vault.seal(JSON.stringify(binding), bindingOwner(run.id));
  await updateRun(services, tx, run.id, { status: "planned", plan, sealedBinding, ...prices });
}

/** Ends the phase that the run is in, and brings the deployment up to date with it. */
export async function recordResult(
  services: Services,
  { id, teamId }: Run,
  result: EngineResult,
  prices?: Prices,
): Promise<void> {
  await services.db.transaction(async (tx) => {
    const { run, deployment } = await lockRun(tx, teamId, id);
    if (run.status === "planning") return recordPlan(services, tx, run, deployment, result, prices);
    await updateDeployment(tx, deployment.id, afterApply(run, deployment, result));
    await claim(
      tx,
      deployment.id,
      (result.stack?.resources ?? []).map(({ id }) => id),
    );
    await finishRun(services, tx, run, { status: result.outcome, failure: result.failure });
  });
}
