import { priceOf } from "@/lib/blueprints/quote-price";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Context, Services } from "@/lib/identity/core/context";
import { found } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import type { Setup } from "@/lib/provisioning/core/setup";
import { changedSizes } from "@/lib/provisioning/core/sizes";
import { outdateDrift } from "@/lib/provisioning/drift/queue";
import { lockDeployment, updateDeployment } from "@/lib/provisioning/store/deployments";
import { BY_HAND, pendingAfter } from "@/lib/provisioning/store/former-sizes";
import { loadDeployment, type LoadedDeployment } from "@/lib/provisioning/store/loaded-deployment";
import { saveRevision, specWithSecrets } from "@/lib/provisioning/store/revisions";
import { quoteSizes } from "@/lib/provisioning/store/size-prices";

/** Gives the spec's own count of nodes, where it has one. */
export function sizeOf({ blueprint, revision: { spec } }: LoadedDeployment): number | undefined {
  const field = blueprint.sizeField(spec);
  return field ? Number(spec[field]) : undefined;
}

function withSize({ blueprint }: LoadedDeployment, spec: JsonObject, size: number): JsonObject {
  return { ...spec, [found(blueprint.sizeField(spec))]: size };
}

export type SizedSetup = Setup & { size: number };

/** Quotes the deployment at this count of nodes. */
export async function setupAtSize(
  services: Services,
  loaded: LoadedDeployment,
  size: number,
): Promise<SizedSetup> {
  const { deployment, account, blueprint, revision } = loaded;
  const catalog = catalogFor(services, account, deployment.region);
  const spec = withSize(loaded, revision.spec, size);
  const terms = {
    ...deployment,
    ...pendingAfter(BY_HAND, deployment, changedSizes(blueprint, revision.spec, spec)),
  };
  return {
    ...{ size, spec, terms },
    price: await priceOf(blueprint, spec, catalog),
    sizePrices: await quoteSizes(blueprint, spec, terms, catalog),
  };
}

/** The gate has cleared the change and the cloud has made it, so its revision takes effect without a run. */
export async function recordSize(
  ctx: Context,
  deploymentId: string,
  { size, price, sizePrices }: SizedSetup,
): Promise<void> {
  const deployment = await lockDeployment(ctx, deploymentId);
  // A destroy has got in between.
  if (deployment.status !== "ready") return;
  const loaded = await loadDeployment(ctx.db, deployment, deployment.liveRevision);
  const { blueprint, revision: base } = loaded;
  const spec = withSize(loaded, specWithSecrets(ctx.vault, blueprint, base), size);
  const revision = await saveRevision(ctx, deploymentId, blueprint, spec, base);
  await updateDeployment(ctx.db, deploymentId, {
    ...{ price, sizePrices, appliedRevision: revision, liveRevision: revision, staleState: true },
    ...pendingAfter(BY_HAND, deployment, changedSizes(blueprint, base.spec, spec)),
  });
  await outdateDrift(ctx, deployment, false);
}
