import { pick } from "es-toolkit";
import type { EngineResult, PlanStep, ResourceRecord } from "@/lib/engine/types";
import type { Run } from "@/lib/provisioning/tables";
import { mayHaveUnrecordedResources } from "./unrecorded-resources";

function isDone({ action, name, type, id, deleteFirst }: PlanStep, resources: ResourceRecord[]): boolean {
  const present = resources.filter((resource) => resource.name === name && resource.type === type);
  const oldOneIsThere = present.some((resource) => resource.id === id);
  if (action === "delete") return !oldOneIsThere;
  // What is deleted first can come back under the same id.
  if (action === "replace") return present.length === 1 && (deleteFirst || !oldOneIsThere);
  return action !== "create" || present.length > 0;
}

/** Judges an apply by the state that it leaves. The CLI exits as if all were well when a cancel reaches it between deletions. */
export function judgedByState(run: Run, result: EngineResult): EngineResult {
  const { outcome, stack, unsettled } = result;
  if (!stack || unsettled || !run.plan) return result;
  const undone = run.plan.steps.find((step) => !isDone(step, stack.resources));
  if (outcome === "cancelled" && run.kind === "destroy" && !undone)
    return { ...result, outcome: "succeeded" };
  if (outcome !== "succeeded" || !undone) return result;
  return run.cancelRequestedAt
    ? { ...result, outcome: "cancelled" }
    : {
        ...result,
        outcome: "failed",
        failure: { reason: "unfinished", message: "", resource: pick(undone, ["name", "type"]) },
      };
}

/** Whether the cloud may hold something that the state does not mention. */
export function isUncertain(run: Run, { outcome, failure, unsettled }: EngineResult): boolean {
  return (
    Boolean(unsettled) ||
    outcome === "interrupted" ||
    mayHaveUnrecordedResources({ ...run, status: outcome, failure: failure ?? null })
  );
}
