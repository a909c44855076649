import { and, inArray, isNull, ne, type SQL } from "drizzle-orm";
import { NO_COST, type Price } from "@/lib/blueprints/price";
import type { Db } from "@/lib/platform/db/connection";
import { CONFIRMED } from "../core/run-states";
import type { Costing } from "../core/setup";
import { type Deployment, type Run, runs } from "../tables";
import { pendingAfterRun } from "./former-sizes";

/** A run whose result is spoken for already. A destroy frees nothing until it has succeeded. */
export function isCommitted(): SQL | undefined {
  return and(isNull(runs.finishedAt), inArray(runs.status, CONFIRMED), ne(runs.kind, "destroy"));
}

export async function costingAfter(db: Db, run: Run, deployment: Deployment): Promise<Costing> {
  const terms = { ...deployment, ...(await pendingAfterRun(db, run, deployment)) };
  return { price: run.priceAfter ?? NO_COST, sizePrices: run.sizePrices, terms };
}

/** What the deployment is heading for, and the price of what runs until then. */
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
