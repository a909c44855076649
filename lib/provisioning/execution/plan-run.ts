import { eq } from "drizzle-orm";
import { providerOf } from "@/lib/clouds/registry";
import type { EngineResult, Failure, Goal, Plan, PlanStep } from "@/lib/engine/types";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import { audit } from "@/lib/identity/audit/audit";
import type { Services, WorkerServices } from "@/lib/identity/core/context";
import { isError } from "@/lib/platform/issues";
import { type JsonObject, leaves } from "@/lib/platform/json";
import type { Vault } from "@/lib/platform/vault";
import { diffSpecs } from "@/lib/spec/diff";
import { fromProvider } from "@/lib/spec/wire";
import { isDestructive, withPreparations } from "../core/plan";
import { deploymentById } from "../store/deployments";
import { fullProgramOf, type LoadedRun } from "../store/loaded-deployment";
import { revisionOf } from "../store/revisions";
import { type Revision, revisions } from "../tables";
import { notesOn } from "./plan-notes";
import { type Prices, quotePlan } from "./quote-plan";
import { type RunControl, runEngine } from "./run-engine";

/** An import's revision is empty until the worker has read the resources. This fills it, before anything is planned from it. */
async function fillImportedSpec(
  services: Services,
  loaded: LoadedRun,
  [main = {}, ...others]: JsonObject[],
): Promise<{ revision?: Revision; failure?: Failure }> {
  const { run, blueprint, account, deployment, revision } = loaded;
  const catalog = catalogFor(services, account, deployment.region);
  const implied = await blueprint.adoption.spec?.(main, others, catalog);
  const { values: spec, issues } = blueprint.read({
    ...fromProvider(blueprint.fields, main),
    ...implied,
    imported: true,
  });
  const unfit = issues.filter(isError);
  if (unfit.length > 0) return { failure: { reason: "importUnfit", message: "", issues: unfit } };
  await services.db.transaction(async (tx) => {
    await tx
      .update(revisions)
      .set({ spec, specVersion: blueprint.specVersion })
      .where(eq(revisions.id, revision.id));
    await audit(tx, { teamId: run.teamId }, "revision.fill", deployment.id, {
      number: revision.number,
      changes: diffSpecs({}, spec),
    });
  });
  return { revision: { ...revision, spec } };
}

/** Says why a plan must not be offered although the engine would carry it out. */
function unsafePlanFailure(
  { steps }: Plan,
  { run, revision, blueprint }: LoadedRun,
  running: JsonObject | undefined,
): Failure | undefined {
  const isMain = ({ type }: PlanStep): boolean =>
    blueprint.coverage.some((one) => one.type === type && !one.renamed?.[""]);
  const named = new Set(run.kind === "deploy" ? leaves(revision.spec).map(([, value]) => value) : []);
  const hazards: [Failure["reason"], (step: PlanStep) => unknown][] = [
    // Picking one of the deployment's own resources as an "existing" one takes it out of the program.
    ["deletesWhatItUses", ({ action, id }) => action === "delete" && id && named.has(id)],
    // The cloud would refuse the deletion only after everything around the resource had gone.
    ["protected", (step) => running?.deletionProtection && isMain(step) && isDestructive(step) && !step.gone],
    // A new resource would lack every setting that the cloud never reported of the imported one.
    [
      "remakesImported",
      (step) => revision.spec.imported && isMain(step) && ["create", "replace"].includes(step.action),
    ],
  ];
  for (const [reason, applies] of hazards) {
    const step = steps.find(applies);
    if (step) return { reason, message: step.id ?? "", resource: { name: step.name, type: step.type } };
  }
  return undefined;
}

export function goalOf(vault: Vault, loaded: LoadedRun): Goal {
  const { run } = loaded;
  if (run.kind === "recover") return { kind: "recover" };
  const storage = Object.values(loaded.blueprint.resourceTypes).filter(({ holdsData }) => holdsData);
  if (run.kind === "destroy")
    return { kind: "destroy", keepTypes: run.keepStorage ? storage.map(({ type }) => type) : [] };
  const program = fullProgramOf(vault, loaded);
  if (run.kind === "deploy") return { kind: "deploy", program };
  const { hiddenDefaults } = loaded.blueprint.adoption;
  return { kind: "import", program, resources: run.imports, hiddenDefaults };
}

/** Quotes the prices while the engine is `planning`, and adds Slipway's own notes and objections to its plan. */
export async function planWith(
  services: Services,
  loaded: LoadedRun,
  planning: Promise<EngineResult>,
): Promise<{ result: EngineResult; prices?: Prices }> {
  const { deployment } = loaded;
  const existing = planning.then(
    ({ stack }) => (stack ?? deployment).resources,
    () => [],
  );
  const { id, liveRevision } = deployment;
  const reading = liveRevision ? revisionOf(services.db, id, liveRevision) : Promise.resolve(undefined);
  const quoting = reading.then((live) => quotePlan(services, loaded, live?.spec, existing));
  await Promise.allSettled([planning, quoting]);
  const [result, prices, live] = [await planning, await quoting, await reading];

  if (!result.planned) return { result, prices };

  const { plan } = result.planned;
  const failure = result.outcome === "succeeded" && unsafePlanFailure(plan, loaded, live?.spec);
  Object.assign(plan, withPreparations(plan, loaded.blueprint), {
    notes: await notesOn(services, loaded, live, plan),
  });
  return { result: failure ? { ...result, outcome: "failed", failure } : result, prices };
}

export async function planRun(
  services: WorkerServices,
  loaded: LoadedRun,
  control: RunControl,
): Promise<{ result: EngineResult; prices?: Prices }> {
  const { run, deployment, account } = loaded;
  if (run.kind === "import") {
    const provider = providerOf(account.cloud, account.details, deployment.region);
    const goal: Goal = { kind: "inspect", provider, resources: run.imports };
    const result = await runEngine(services, loaded, goal, control);
    if (!result.found) return { result };
    const { revision, failure } = await fillImportedSpec(services, loaded, result.found);
    if (!revision) return { result: { outcome: "failed", failure } };
    loaded = { ...loaded, revision, deployment: await deploymentById(services.db, deployment.id) };
  }

  return planWith(services, loaded, runEngine(services, loaded, goalOf(services.vault, loaded), control));
}
