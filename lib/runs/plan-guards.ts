import type { Failure, Plan, PlanStep } from "@/lib/engine/types";
import { leaves, type JsonObject } from "@/lib/json";
import type { Work } from "./engine-task";
import { isDestructive } from "./status";

/** Why a plan that the engine would carry out must not be offered. `running` is the spec in effect. */
export function objectionTo(
  { steps }: Plan,
  { run, revision, blueprint }: Work,
  running: JsonObject | undefined,
): Failure | undefined {
  const isMain = ({ type }: PlanStep): boolean =>
    blueprint.coverage.some((one) => one.type === type && !one.renamed?.[""]);
  const named = new Set(run.kind === "deploy" ? leaves(revision.spec).map(([, value]) => value) : []);
  const objections: [Failure["reason"], (step: PlanStep) => unknown][] = [
    // Picking one of the deployment's own resources as an "existing" one takes it out of the program.
    ["deletesWhatItUses", ({ action, id }) => action === "delete" && id && named.has(id)],
    // The cloud would refuse only once everything around the resource had gone.
    ["protected", (step) => running?.deletionProtection && isMain(step) && isDestructive(step)],
    // A new one would lack every setting that the cloud never reported of the old.
    [
      "remakesImported",
      (step) => revision.spec.imported && isMain(step) && ["create", "replace"].includes(step.action),
    ],
  ];
  for (const [reason, applies] of objections) {
    const step = steps.find(applies);
    if (step) return { reason, message: step.id ?? "", resource: { name: step.name, type: step.type } };
  }
  return undefined;
}
