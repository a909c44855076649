import { max } from "date-fns";
import { eq } from "drizzle-orm";
import { compact, omitBy, pick } from "es-toolkit";
import { priceOfExisting } from "@/lib/blueprints/partial-price";
import type { Price } from "@/lib/blueprints/price";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { EngineResult, PlanStep, ResourceRecord, StackSummary } from "@/lib/engine/types";
import type { Db } from "@/lib/platform/db/connection";
import { leaves } from "@/lib/platform/json";
import { daysFromNow, expiring } from "../core/expiry-times";
import { formerResourceIds } from "../store/claims";
import { lastConfirmedRun } from "../store/runs";
import { type Deployment, type Run, runs } from "../tables";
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

/** Tells whether the cloud may hold something that the state does not mention. */
export function isUncertain(run: Run, { outcome, failure, unsettled }: EngineResult): boolean {
  return (
    Boolean(unsettled) ||
    outcome === "interrupted" ||
    mayHaveUnrecordedResources({ ...run, status: outcome, failure: failure ?? null })
  );
}

const stopped = { liveRevision: null, sizePrices: null };

function ifBilled(price: Price | null): Price | null {
  return price?.lines.length ? price : null;
}

/** What a stopped run leaves is still billed. `revision` and `price` are those that it was heading for. */
async function incomplete(
  db: Db,
  deployment: Deployment,
  stack: StackSummary,
  revision: number | null,
  price: Price | null | undefined,
): Promise<Partial<Deployment>> {
  const blueprint = await loadBlueprint(deployment.blueprintId);
  const { resources } = stack;
  const gone = await formerResourceIds(db, deployment.id, resources);
  const outputs = omitBy(stack.outputs, (value) =>
    leaves(value).some(([, leaf]) => gone.includes(String(leaf))),
  );
  const prices = compact(deployment.liveRevision ? [deployment.price, price] : [price, deployment.price]);
  const left = prices.length > 0 ? priceOfExisting(blueprint, resources, prices) : null;
  const running = resources.some(({ type }) => blueprint.resourceTypes[type]?.category === "compute")
    ? { liveRevision: deployment.liveRevision ?? revision, price: left }
    : { ...stopped, price: ifBilled(left) };
  return { resources, outputs, ...running, status: "incomplete" };
}

/** A lifetime counts from the apply, however long its plan waited or its retry took. */
function startOfLifetime({ lifetimeDays, expiresAt }: Deployment): Partial<Deployment> {
  return lifetimeDays ? expiring(max([daysFromNow(lifetimeDays), expiresAt ?? 0])) : {};
}

/** Gives what an apply changes in the deployment's row, which is nothing if it stopped before its first step. */
export async function afterApply(
  db: Db,
  run: Run,
  deployment: Deployment,
  result: EngineResult,
): Promise<Partial<Deployment>> {
  const { outcome, stack, untouched } = result;
  const applied = { ...stack, appliedRevision: run.revision };
  if (outcome !== "succeeded") {
    const changed = isUncertain(run, result) || (stack && !untouched);
    // An import takes effect in one write, and makes nothing that could be left over.
    if (!changed || run.kind === "import") return {};
    const price = run.kind === "deploy" ? run.priceAfter : null;
    return {
      ...applied,
      ...(deployment.status !== "incomplete" && startOfLifetime(deployment)),
      ...(await incomplete(db, deployment, stack ?? deployment, run.revision, price)),
    };
  }
  const { resources } = stack ?? deployment;
  if (run.kind === "destroy")
    return {
      ...applied,
      ...stopped,
      price:
        run.priceAfter &&
        ifBilled(priceOfExisting(await loadBlueprint(deployment.blueprintId), resources, [run.priceAfter])),
      ...expiring(null),
      lifetimeDays: null,
      outputs: {},
      imported: false,
      status: resources.length > 0 ? "storageKept" : "destroyed",
    };
  const broken = resources.some((resource) => resource.broken);
  return {
    ...applied,
    ...startOfLifetime(deployment),
    lifetimeDays: broken ? deployment.lifetimeDays : null,
    liveRevision: run.revision,
    price: run.priceAfter,
    sizePrices: run.sizePrices,
    staleState: deployment.staleState && !run.refresh,
    imported: deployment.imported || run.kind === "import",
    status: broken ? "incomplete" : "ready",
  };
}

/** A plan can learn from the cloud what an earlier apply left. */
export async function afterPlan(
  db: Db,
  deployment: Deployment,
  { stack }: EngineResult,
): Promise<Partial<Deployment>> {
  if (!stack || deployment.status !== "incomplete")
    return { resources: stack?.resources ?? deployment.resources };
  const last = await lastConfirmedRun(db, deployment.id, eq(runs.kind, "deploy"));
  return incomplete(db, deployment, stack, deployment.appliedRevision, last?.priceAfter);
}
