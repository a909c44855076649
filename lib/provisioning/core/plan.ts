import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { ReadinessCheck } from "@/lib/clouds/readiness";
import type { Plan, PlanStep } from "@/lib/engine/types";
import type { Issue } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import type { Change } from "@/lib/spec/field";

/** Notes tell the confirmer what a plan's steps do not show. */
export interface PlanNotes {
  /** These edited fields neither apply at once nor replace anything, as with a restart. */
  effects: { path: string; change: Change }[];
  warnings: Issue[];
  /** The run cannot release these machines, because they are on subscription. */
  subscriptions?: { id: string; name: string }[];
  /** These resources were stopped, and so not billed, when the plan was made. */
  stopped?: string[];
  loginGaps: string[];
  unready: ReadinessCheck[];
  /** Scaling back would delete storage, so it will wait for a person. */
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

/** Lists the steps that delete a part of something that goes anyway. A part's id starts with its parent's. */
function partsIn(plan: Plan): PlanStep[] {
  const ids = deletedIds(plan);
  return plan.steps
    .filter(isDestructive)
    .filter(({ id }) => ids.some((parent) => id?.startsWith(`${parent}:`)));
}

/** These queues are deleted with their cluster, so they need not be emptied. */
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

/** Deleting storage or replacing more than a queue needs Own. Deleting some machines is only scaling. */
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
