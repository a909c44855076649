import { max } from "date-fns";
import { and, eq, isNotNull } from "drizzle-orm";
import { compact, omitBy } from "es-toolkit";
import { priceOfExisting } from "@/lib/blueprints/partial-price";
import type { Price } from "@/lib/blueprints/price";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { EngineResult, StackSummary } from "@/lib/engine/types";
import type { Db } from "@/lib/platform/db/connection";
import { leaves } from "@/lib/platform/json";
import { daysFromNow, expiring } from "@/lib/provisioning/core/expiry-times";
import { formerResourceIds } from "@/lib/provisioning/store/claims";
import { lastRun } from "@/lib/provisioning/store/runs";
import { type Deployment, type Run, runs } from "@/lib/provisioning/tables";
import { isUncertain } from "./apply-outcome";

const stopped = { liveRevision: null, sizePrices: null };

function ifBilled(price: Price | null): Price | null {
  return price?.lines.length ? price : null;
}

/** What is left is billed like anything else. `revision` and `price` are those that the run was heading for. */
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

/** What an apply changes of the deployment. Nothing, if it stopped before it had done anything. */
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
    return {
      ...applied,
      ...(deployment.status !== "incomplete" && startOfLifetime(deployment)),
      ...(await incomplete(
        db,
        deployment,
        stack ?? deployment,
        run.revision,
        run.kind === "deploy" ? run.priceAfter : null,
      )),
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
  const last = await lastRun(db, deployment.id, and(eq(runs.kind, "deploy"), isNotNull(runs.confirmedAt)));
  return incomplete(db, deployment, stack, deployment.appliedRevision, last?.priceAfter);
}
