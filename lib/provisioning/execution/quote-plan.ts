import { compact } from "es-toolkit";
import { priceOfEdit } from "@/lib/blueprints/edit-price";
import { priceOfExisting, withSubscriptionsOf } from "@/lib/blueprints/partial-price";
import { NO_COST, type Price } from "@/lib/blueprints/price";
import { priceOf } from "@/lib/blueprints/quote-price";
import type { Catalog } from "@/lib/clouds/types";
import type { ResourceName } from "@/lib/engine/types";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Services } from "@/lib/identity/core/context";
import type { JsonObject } from "@/lib/platform/json";
import { type Sizes, sizesOf, withSizes } from "../core/sizes";
import { pendingAfterRun } from "../store/former-sizes";
import type { LoadedRun } from "../store/loaded-deployment";
import { revisionOf } from "../store/revisions";
import { quoteSizes } from "../store/size-prices";
import type { Run } from "../tables";

export type Prices = Pick<Run, "priceBefore" | "priceAfter"> &
  Partial<Pick<Run, "sizePricesBefore" | "sizePrices" | "priceScaledBack" | "standing">>;

/** Prices what exists, which after a stopped run or a destroy is only a part of what the specs ask for. */
async function priceOfPresent(
  { db }: Services,
  { deployment, blueprint }: LoadedRun,
  running: JsonObject | undefined,
  resources: ResourceName[],
  catalog: Catalog,
): Promise<Price> {
  const { id, liveRevision, appliedRevision } = deployment;
  if (resources.length === 0) return NO_COST;
  const specs = compact([running]);
  if (appliedRevision && appliedRevision !== liveRevision)
    specs.push((await revisionOf(db, id, appliedRevision)).spec);
  const prices = await Promise.all(specs.map((spec) => priceOf(blueprint, spec, catalog)));
  const [live] = prices;
  const whole = deployment.status === "ready" && resources.length === deployment.resources.length;
  return whole && live ? live : priceOfExisting(blueprint, resources, prices);
}

/** Every price that the gate will compare is quoted now, so that they differ by the change and not by the market's drift. */
export async function quotePlan(
  services: Services,
  loaded: LoadedRun,
  running: JsonObject | undefined,
  /** This resolves to the deployment's resources once the plan has read the state. */
  existing: Promise<ResourceName[]>,
): Promise<Prices> {
  const { run, deployment, account, blueprint } = loaded;
  const { spec } = loaded.revision;
  const catalog = catalogFor(services, account, deployment.region);
  const priceAt = (base: JsonObject, sizes: Sizes): Promise<Price> =>
    priceOf(blueprint, withSizes(blueprint, base, sizes), catalog);
  const priceOfOnly = async (isCounted: (resource: ResourceName) => boolean | undefined): Promise<Price> =>
    priceOfPresent(services, loaded, running, (await existing).filter(isCounted), catalog);
  if (run.kind === "destroy") {
    const priceBefore = await priceOfOnly(() => true);
    const kept = await priceOfOnly(({ type }) => run.keepStorage && blueprint.resourceTypes[type]?.holdsData);
    const outlives = running && blueprint.rules(running).some(({ atDeletion }) => atDeletion);
    return { priceBefore, priceAfter: outlives ? withSubscriptionsOf(priceBefore, kept) : kept };
  }

  const priceAfter = await priceOfEdit(blueprint, running, spec, catalog);
  const timers = { ...deployment, ...(await pendingAfterRun(services.db, run, deployment, spec)) };
  const approved = run.standing && (await revisionOf(services.db, deployment.id, run.standing.revision));
  const prices = {
    priceAfter,
    sizePricesBefore: running && (await quoteSizes(blueprint, running, deployment, catalog)),
    sizePrices: await quoteSizes(blueprint, spec, timers, catalog),
    priceScaledBack: run.until && timers.scaleBack && (await priceAt(spec, timers.scaleBack.sizes)),
    standing: approved && {
      revision: approved.number,
      price: await priceAt(approved.spec, sizesOf(blueprint, spec)),
    },
  };
  // What is imported was already being paid for.
  return { ...prices, priceBefore: run.kind === "import" ? priceAfter : await priceOfOnly(() => true) };
}
