import { and, eq, isNotNull, isNull, or } from "drizzle-orm";
import { isEqual, isSubsetWith } from "es-toolkit";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Services } from "@/lib/identity/core/context";
import type { Account } from "@/lib/identity/tables";
import { sizesAhead } from "@/lib/provisioning/core/timeline";
import { loadDeployment } from "@/lib/provisioning/store/loaded-deployment";
import { quoteSizes } from "@/lib/provisioning/store/size-prices";
import { type Deployment, deployments } from "@/lib/provisioning/tables";

function lacksPrices(deployment: Deployment): boolean {
  const known = (deployment.sizePrices ?? []).map(({ sizes }) => sizes);
  return !known[0] || !isSubsetWith(known, sizesAhead(known[0], deployment, new Date()), isEqual);
}

/** A run that was planned before a schedule was set has no prices for that schedule's sizes. */
export async function requoteSizes(services: Services, account: Account): Promise<void> {
  const { db } = services;
  const timed = and(
    eq(deployments.accountId, account.id),
    eq(deployments.status, "ready"),
    isNull(deployments.removedAt),
    or(isNotNull(deployments.schedule), isNotNull(deployments.scaleBack)),
  );
  for (const deployment of (await db.select().from(deployments).where(timed)).filter(lacksPrices)) {
    const { id, liveRevision, region } = deployment;
    const { blueprint, revision } = await loadDeployment(db, deployment, liveRevision);
    const sizePrices = await quoteSizes(
      blueprint,
      revision.spec,
      deployment,
      catalogFor(services, account, region),
    );
    if (sizePrices?.some(({ price }) => price.lines.some(({ problem }) => problem))) continue;
    await db
      .update(deployments)
      .set({ sizePrices })
      .where(and(timed, eq(deployments.id, id), eq(deployments.liveRevision, revision.number)));
  }
}
