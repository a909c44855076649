import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { ReadinessCheck } from "@/lib/clouds/readiness";
import type { Plan, PlanStep } from "@/lib/engine/types";
import type { Issue } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import type { Change } from "@/lib/spec/field";

/** What the steps do not show. */
export interface PlanNotes {
  /** The edited fields that do something else than apply at once or replace. */
  effects: { path: string; change: Change }[];
  warnings: Issue[];
  /** The machines on subscription that it cannot release, as the cloud lists them. */
  subscriptions?: { id: string; name: string }[];
  /** The resources that were stopped, and so not billed, when it was made. */
  stopped?: string[];
  loginGaps: string[];
  unready: ReadinessCheck[];
  /** For a scaling with an end: going back would delete storage, so it will wait for a person. */
  scaleBackWaits?: boolean;
}

export interface RunPlan extends Plan {
  notes?: PlanNotes;
}

export function changesAnything(plan: Plan): boolean {
  return plan.unrecorded.length > 0 || plan.steps.some(({ action }) => action !== "same");
}

export function isDestructive({ action }: PlanStep): boolean {
  return action === "replace" || action === "delete";
}

/** The steps that delete a part of what the plan deletes or replaces anyway. A part's id starts with its parent's. */
function partsIn(plan: Plan): PlanStep[] {
  const ids = deletedIds(plan);
  return plan.steps
    .filter(isDestructive)
    .filter(({ id }) => ids.some((parent) => id?.startsWith(`${parent}:`)));
}

/** The ids of the queues that go with their cluster, so that they need not be emptied. */
export function queuesGoingWithCluster(plan: Plan, { resourceTypes }: Blueprint): string[] {
  return partsIn(plan).flatMap(({ id, type }) => (resourceTypes[type]?.preparation === "empty" && id) || []);
}

export function withPreparations(plan: Plan, { resourceTypes }: Blueprint): Plan {
  const parts = partsIn(plan);
  const steps = plan.steps.map((step) => {
    const { preparation } = resourceTypes[step.type] ?? {};
    return preparation && step.id && isDestructive(step) && !parts.includes(step)
      ? { ...step, preparation }
      : step;
  });
  return { ...plan, steps };
}

export function deletesMachinesOrData({ steps }: Plan, { resourceTypes }: Blueprint): boolean {
  return steps
    .filter(isDestructive)
    .some(({ type }) => resourceTypes[type]?.category === "compute" || resourceTypes[type]?.holdsData);
}

/** Whether it deletes storage, or replaces more than a queue. Deleting some of many machines is scaling. */
export function needsOwner({ steps }: Plan, blueprint: Blueprint, spec: JsonObject): boolean {
  const queues = blueprint.queues(spec).map(({ resource }) => resource);
  return steps.filter(isDestructive).some(({ action, type, name }) => {
    const { category, holdsData } = blueprint.resourceTypes[type] ?? {};
    return holdsData || (action === "replace" && category === "compute" && !queues.includes(name));
  });
}

export function deletedIds({ steps }: Plan): string[] {
  return steps.filter(isDestructive).flatMap(({ id }) => id ?? []);
}

/** Whatever can lose data or double a bill is confirmed by typing the deployment's name. */
export function needsTypedName(plan: Plan): boolean {
  return plan.unrecorded.length > 0 || plan.steps.some(isDestructive);
}
