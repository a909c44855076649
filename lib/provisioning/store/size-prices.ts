import type { Blueprint } from "@/lib/blueprints/blueprint";
import { priceOf } from "@/lib/blueprints/quote-price";
import type { Catalog } from "@/lib/clouds/types";
import type { JsonObject } from "@/lib/platform/json";
import type { SizePrices } from "../core/setup";
import { sizesOf, withSizes } from "../core/sizes";
import { sizesAhead, type SizeTimers } from "../core/timeline";

/** These prices are quoted ahead and stored, because the gate judges in a transaction and can ask no cloud. */
export async function quoteSizes(
  blueprint: Blueprint,
  spec: JsonObject,
  timers: SizeTimers,
  catalog: Catalog,
): Promise<SizePrices | null> {
  if (!timers.schedule && !timers.scaleBack) return null;
  return Promise.all(
    sizesAhead(sizesOf(blueprint, spec), timers, new Date()).map(async (sizes) => ({
      sizes,
      price: await priceOf(blueprint, withSizes(blueprint, spec, sizes), catalog),
    })),
  );
}
