import { KEEPABLE_TYPES, RESOURCE_CATEGORIES } from "@/lib/blueprints/resources/types";
import type { Run } from "@/lib/db/schema";
import type { Plan, PlanStep } from "@/lib/engine/types";

export type RunStatus = Run["status"];
export type RunKind = Run["kind"];

export interface OpenRun {
  id: string;
  kind: RunKind;
  status: RunStatus;
}

export const QUEUED: RunStatus[] = ["planQueued", "applyQueued"];
export const WORKING: RunStatus[] = ["planning", "applying"];

/** A worker has the run, or is about to. */
export function isBusy(status: RunStatus): boolean {
  return [...QUEUED, ...WORKING].includes(status);
}

export function isRetryable(status: RunStatus): boolean {
  return ["failed", "cancelled", "interrupted"].includes(status);
}

export function changesAnything(plan: Plan): boolean {
  return plan.unrecorded.length > 0 || plan.steps.some(({ action }) => action !== "same");
}

export function isDestructive({ action }: PlanStep): boolean {
  return action === "replace" || action === "delete";
}

export function deletesMachinesOrData({ steps }: Plan): boolean {
  return steps.some(
    (step) =>
      isDestructive(step) &&
      (RESOURCE_CATEGORIES.get(step.type) === "compute" || KEEPABLE_TYPES.includes(step.type)),
  );
}

export function doomedIds({ steps }: Plan): string[] {
  return steps.filter(isDestructive).flatMap(({ id }) => id ?? []);
}

/** Whatever can lose data or double a bill is confirmed by typing the deployment's name. */
export function needsTypedName(plan: Plan): boolean {
  return plan.unrecorded.length > 0 || plan.steps.some(isDestructive);
}
