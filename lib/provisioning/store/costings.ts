import { and, inArray, isNull, ne, type SQL } from "drizzle-orm";
import { difference } from "es-toolkit";
import { map } from "es-toolkit/compat";
import { priceOfResources } from "@/lib/blueprints/partial-price";
import { NO_COST, type Price } from "@/lib/blueprints/price";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { Spending } from "@/lib/identity/core/spending";
import { dayOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { inBatches } from "@/lib/platform/db/rows";
import type { JsonObject } from "@/lib/platform/json";
import { CONFIRMED } from "../core/run-states";
import type { Costing } from "../core/setup";
import { type Deployment, purchases, type Run, runs } from "../tables";
import { pendingAfterRun } from "./former-sizes";

/** Matches a confirmed run, whose result counts already. A destroy frees nothing until it has succeeded. */
export function isCommitted(): SQL | undefined {
  return and(isNull(runs.finishedAt), inArray(runs.status, CONFIRMED), ne(runs.kind, "destroy"));
}

/** Prices what a run does not replace. A price line that names no resource goes with any unnamed machine. */
export async function priceKept(
  { plan, priceBefore }: Run,
  { blueprintId }: Deployment,
): Promise<Price | undefined> {
  const replaced = plan?.steps.filter(({ action }) => action === "replace") ?? [];
  if (!priceBefore || replaced.length === 0) return undefined;
  const { resourceTypes } = await loadBlueprint(blueprintId);
  const named = priceBefore.lines.flatMap(({ resources = [] }) => resources);
  const whole = replaced.some(
    ({ type, name }) => resourceTypes[type]?.category === "compute" && !named.includes(name),
  );
  const staying = difference(named, map(replaced, "name"));
  return priceOfResources(staying, whole ? [NO_COST, priceBefore] : [priceBefore]);
}

export async function costingAfter(
  db: Db,
  run: Run,
  deployment: Deployment,
  spec?: JsonObject,
): Promise<Costing> {
  const terms = { ...deployment, ...(await pendingAfterRun(db, run, deployment, spec)) };
  return {
    price: run.priceAfter ?? NO_COST,
    sizePrices: run.sizePrices,
    terms,
    kept: await priceKept(run, deployment),
  };
}

/** Gives what the deployment is heading for, and the price of what runs until then. */
export async function committedCosting(
  db: Db,
  deployment: Deployment,
  committed: Run | null | undefined,
): Promise<{ costing: Costing; running: Price | null }> {
  if (committed)
    return { costing: await costingAfter(db, committed, deployment), running: committed.priceBefore };
  const { price, sizePrices } = deployment;
  return { costing: { price: price ?? NO_COST, sizePrices, terms: deployment }, running: price };
}

export function recordPurchases(db: Db, deploymentId: string, orders: Spending["upfront"]): Promise<void> {
  const rows = orders
    .filter(({ amount }) => Number(amount) > 0)
    .map((order) => ({ ...order, deploymentId, day: dayOf(new Date()) }));
  return inBatches(rows, (batch) => db.insert(purchases).values(batch));
}
