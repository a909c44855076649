import { providerOf } from "@/lib/clouds/registry";
import type { EngineResult, Goal } from "@/lib/engine/types";
import { asSystem, type WorkerServices } from "@/lib/identity/core/context";
import type { Vault } from "@/lib/platform/vault";
import { withPreparations } from "../core/plan";
import { teamDeployment } from "../store/deployments";
import { fullProgramOf, type LoadedRun } from "../store/loaded-deployment";
import { runningSpec } from "../store/revisions";
import { fillImportedSpec } from "./fill-imported-spec";
import { notesOn } from "./plan-notes";
import { type Prices, quotePlan } from "./quote-plan";
import { type RunControl, runEngine } from "./run-engine";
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

export async function planRun(
  services: WorkerServices,
  loaded: LoadedRun,
  control: RunControl,
): Promise<{ result: EngineResult; prices?: Prices }> {
  const { run, deployment, account } = loaded;
  if (run.kind === "import") {
    const result = await runEngine(
      services,
      loaded,
      {
        kind: "inspect",
        provider: providerOf(account.cloud, account.details, deployment.region),
        resources: run.imports,
      },
      control,
    );
    if (!result.found) return { result };
    const { revision, failure } = await fillImportedSpec(services, loaded, result.found);
    if (!revision) return { result: { outcome: "failed", failure } };
    const reread = await teamDeployment(asSystem(services, run.teamId, run.createdBy), deployment.id);
    loaded = { ...loaded, revision, deployment: reread };
  }

  const running = await runningSpec(services.db, deployment);
  const planning = runEngine(services, loaded, goalOf(services.vault, loaded), control);
  const existing = planning.then(
    ({ stack }) => (stack ?? deployment).resources,
    () => [],
  );
  const quoting = quotePlan(services, loaded, running, existing);
  await Promise.allSettled([planning, quoting]);
  const [result, prices] = [await planning, await quoting];

  const failure =
    result.outcome === "succeeded" &&
    result.planned &&
    unsafePlanFailure(result.planned.plan, loaded, running);
  if (result.planned)
    Object.assign(result.planned.plan, {
      ...withPreparations(result.planned.plan, loaded.blueprint),
      notes: await notesOn(services, loaded, result.planned.plan),
    });
  return { result: failure ? { ...result, outcome: "failed", failure } : result, prices };
}
