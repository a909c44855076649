import { priceOfEdit } from "@/lib/blueprints/edit-price";
import { KEPT_STORAGE, NO_COST, type Price, priceOf } from "@/lib/blueprints/price";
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

function leftAfterDestroy({ run, deployment, blueprint }: LoadedRun): Price {
  const keeps =
    run.keepStorage && deployment.resources.some(({ type }) => blueprint.resourceTypes[type]?.holdsData);
  return keeps ? KEPT_STORAGE : NO_COST;
}

/** Every price that the gate will compare is quoted now, so that they differ by the change and not by the market's drift. */
export async function quotePlan(
  services: Services,
  loaded: LoadedRun,
  running: JsonObject | undefined,
): Promise<Prices> {
  const { run, deployment, account, blueprint } = loaded;
  const { spec } = loaded.revision;
  const catalog = catalogFor(services, account, deployment.region);
  const priceAt = (base: JsonObject, sizes: Sizes): Promise<Price> =>
    priceOf(blueprint, withSizes(blueprint, base, sizes), catalog);
  const priceBefore = running ? await priceOf(blueprint, running, catalog) : NO_COST;
  if (run.kind === "destroy") return { priceBefore, priceAfter: leftAfterDestroy(loaded) };

  const priceAfter = await priceOfEdit(blueprint, running, spec, catalog);
  const timers = { ...deployment, ...(await pendingAfterRun(services.db, run, deployment)) };
  const approved = run.standing && (await revisionOf(services.db, deployment.id, run.standing.revision));
  return {
    // What is imported was already being paid for.
    priceBefore: run.kind === "import" ? priceAfter : priceBefore,
    priceAfter,
    sizePricesBefore: running && (await quoteSizes(blueprint, running, deployment, catalog)),
    sizePrices: await quoteSizes(blueprint, spec, timers, catalog),
    priceScaledBack: run.until && timers.scaleBack && (await priceAt(spec, timers.scaleBack.sizes)),
    standing: approved && {
      revision: approved.number,
      price: await priceAt(approved.spec, sizesOf(blueprint, spec)),
    },
  };
}
