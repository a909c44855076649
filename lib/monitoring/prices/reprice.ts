import { and, eq, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import { isEqual, isSubsetWith, memoize } from "es-toolkit";
import { priceOf } from "@/lib/blueprints/quote-price";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Services } from "@/lib/identity/core/context";
import type { Account } from "@/lib/identity/tables";
import { rowsWhere } from "@/lib/platform/db/rows";
import { sizesAhead } from "@/lib/provisioning/core/timeline";
import { loadDeployment } from "@/lib/provisioning/store/loaded-deployment";
import { runningSpec } from "@/lib/provisioning/store/revisions";
import { quoteSizes } from "@/lib/provisioning/store/size-prices";
import { type Deployment, deployments } from "@/lib/provisioning/tables";

function isReadyIn({ id }: Account): SQL | undefined {
  return and(eq(deployments.accountId, id), eq(deployments.status, "ready"), isNull(deployments.removedAt));
}

/** Updates the prices that have a line without a quote. A price that is all quotes stays as the plan gave it. */
export async function reprice(services: Services, account: Account): Promise<void> {
  const { db } = services;
  const unquoted = sql`jsonb_path_exists(${deployments.price}, '$.lines[*] ? (exists(@.source) || (!exists(@.amounts) && !exists(@.byUsage)))')`;
  const catalogIn = memoize((region: string) => catalogFor(services, account, region));
  for (const deployment of await rowsWhere(db, deployments, isReadyIn(account), unquoted)) {
    const { id, blueprintId, region, liveRevision } = deployment;
    const spec = (await runningSpec(db, deployment)) ?? {};
    const price = await priceOf(await loadBlueprint(blueprintId), spec, catalogIn(region));
    if (price.lines.some(({ problem }) => problem)) continue;
    await db
      .update(deployments)
      .set({ price })
      .where(
        and(isReadyIn(account), eq(deployments.id, id), eq(deployments.liveRevision, liveRevision ?? 0)),
      );
  }
}

function lacksPrices(deployment: Deployment): boolean {
  const known = (deployment.sizePrices ?? []).map(({ sizes }) => sizes);
  return !known[0] || !isSubsetWith(known, sizesAhead(known[0], deployment, new Date()), isEqual);
}

/** A run that was planned before a schedule was set has no prices for that schedule's sizes. */
export async function requoteSizes(services: Services, account: Account): Promise<void> {
  const { db } = services;
  const timed = and(
    isReadyIn(account),
    or(isNotNull(deployments.schedule), isNotNull(deployments.scaleBack)),
  );
  for (const deployment of (await rowsWhere(db, deployments, timed)).filter(lacksPrices)) {
    const { id, liveRevision, region } = deployment;
    const { blueprint, revision } = await loadDeployment(db, deployment, liveRevision);
    const catalog = catalogFor(services, account, region);
    const sizePrices = await quoteSizes(blueprint, revision.spec, deployment, catalog);
    if (sizePrices?.some(({ price }) => price.lines.some(({ problem }) => problem))) continue;
    await db
      .update(deployments)
      .set({ sizePrices })
      .where(and(timed, eq(deployments.id, id), eq(deployments.liveRevision, revision.number)));
  }
}
