import { priceOfEdit } from "@/lib/blueprints/edit-price";
import { KEPT_STORAGE, NO_COST, type Price, priceOf } from "@/lib/blueprints/price";
import { providerOf } from "@/lib/clouds/registry";
import type { EngineResult, Goal } from "@/lib/engine/types";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import { asSystem, type WorkerServices } from "@/lib/identity/core/context";
import type { Vault } from "@/lib/platform/vault";
import { teamDeployment } from "../store/deployments";
import { fullProgramOf, type LoadedRun } from "../store/loaded-deployment";
import { runningSpec } from "../store/revisions";
import { fillImportedSpec } from "./fill-imported-spec";
import { notesOn } from "./plan-notes";
import type { Prices } from "./record-result";
import { type Lease, runEngine } from "./run-engine";
import { unsafePlanFailure } from "./unsafe-plans";

export function goalOf(vault: Vault, loaded: LoadedRun): Goal {
  const { run } = loaded;
  if (run.kind === "recover") return { kind: "recover" };
  const storage = Object.values(loaded.blueprint.resourceTypes).filter(({ holdsData }) => holdsData);
  if (run.kind === "destroy")
    return { kind: "destroy", keepTypes: run.keepStorage ? storage.map(({ type }) => type) : [] };
  const program = fullProgramOf(vault, loaded);
  return run.kind === "import"
    ? {
        kind: "import",
        program,
        resources: run.imports,
        hiddenDefaults: loaded.blueprint.adoption.hiddenDefaults,
      }
    : { kind: "deploy", program };
}

function leftAfterDestroy({ run, deployment, blueprint }: LoadedRun): Price {
  const keeps =
    run.keepStorage && deployment.resources.some(({ type }) => blueprint.resourceTypes[type]?.holdsData);
  return keeps ? KEPT_STORAGE : NO_COST;
}

export async function planRun(
  services: WorkerServices,
  loaded: LoadedRun,
  lease: Lease,
): Promise<{ result: EngineResult; prices?: Prices }> {
  const { run, deployment, account, blueprint } = loaded;
  if (run.kind === "import") {
    const result = await runEngine(
      services,
      loaded,
      {
        kind: "inspect",
        provider: providerOf(account.cloud, account.details, deployment.region),
        resources: run.imports,
      },
      lease,
    );
    if (!result.found) return { result };
    const { revision, failure } = await fillImportedSpec(services, loaded, result.found);
    if (!revision) return { result: { outcome: "failed", failure } };
    const reread = await teamDeployment(asSystem(services, run.teamId, run.createdBy), deployment.id);
    loaded = { ...loaded, revision, deployment: reread };
  }

  const catalog = catalogFor(services, account, deployment.region);
  const running = await runningSpec(services.db, deployment);
  const planning = runEngine(services, loaded, goalOf(services.vault, loaded), lease);
  // Both sides are quoted now, so that their difference is the change and not the market's drift.
  const quoting = Promise.all([
    running ? priceOf(blueprint, running, catalog) : NO_COST,
    run.kind === "destroy"
      ? leftAfterDestroy(loaded)
      : priceOfEdit(blueprint, running, loaded.revision.spec, catalog),
  ]);
  await Promise.allSettled([planning, quoting]);
  const [result, [priceBefore, priceAfter]] = [await planning, await quoting];

  const failure =
    result.outcome === "succeeded" &&
    result.planned &&
    unsafePlanFailure(result.planned.plan, loaded, running);
  if (result.planned)
    Object.assign(result.planned.plan, { notes: await notesOn(services, loaded, result.planned.plan) });
  // What is imported was already being paid for.
  return {
    result: failure ? { ...result, outcome: "failed", failure } : result,
    prices: { priceBefore: run.kind === "import" ? priceAfter : priceBefore, priceAfter },
  };
}
