import type { Failure, Plan, PlanStep } from "@/lib/engine/types";
import { type JsonObject, leaves } from "@/lib/platform/json";
import { isDestructive } from "../core/plan";
import type { LoadedRun } from "../store/loaded-deployment";

/** Why a plan that the engine would carry out must not be offered. `running` is the spec in effect. */
export function unsafePlanFailure(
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
    // The cloud would refuse only once everything around the resource had gone.
    ["protected", (step) => running?.deletionProtection && isMain(step) && isDestructive(step) && !step.gone],
    // A new one would lack every setting that the cloud never reported of the old.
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
