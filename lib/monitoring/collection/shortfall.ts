import { difference, isEmptyObject, uniq } from "es-toolkit";
import type { Shortfall } from "@/lib/blueprints/fleet";
import { equivalentsOf } from "@/lib/clouds/equivalents";
import type { SpotMarket } from "../tables";
import type { CollectionPass } from "./collection-pass";
import type { Planned } from "./store-fleet";

/** No cloud says why a pool is short, so this looks at what its types cost and whether they can be had. */
export async function shortfallOf(
  pass: CollectionPass,
  { deployment, plan, types }: Planned,
  counts: Pick<Shortfall, "running" | "wanted">,
  markets: SpotMarket[],
): Promise<Shortfall | undefined> {
  if (counts.running >= counts.wanted) return undefined;
  const unknown: Shortfall = { ...counts, cause: "unknown", types: [], equivalents: [] };
  if (!pass.monitor.region(deployment.region).spotPrices) return unknown;

  const spotTypes = plan?.spotTypes ?? {};
  const spot = !isEmptyObject(spotTypes);
  const params = { billing: spot ? "spot" : "onDemand", ...plan?.place };
  const offers =
    (await pass.ask("market", () =>
      pass.catalog(deployment.region).list({ list: "instanceTypes", params }),
    )) ?? [];
  const own = offers.filter(({ value }) => (spot ? value in spotTypes : types.includes(value)));
  const soldOut = own.filter(({ stock }) => stock === "soldOut").map(({ value }) => value);
  if (soldOut.length > 0)
    return {
      ...counts,
      cause: "soldOut",
      types: soldOut,
      equivalents: difference(uniq(soldOut.flatMap((type) => equivalentsOf(type, offers))), types),
    };

  const aboveLimit = own.filter(({ value, facts }) =>
    markets.some(
      ({ instanceType, zone, price }) =>
        instanceType === value && zone === facts?.zoneId && Number(price) > Number(spotTypes[value]),
    ),
  );
  return aboveLimit.length > 0
    ? { ...unknown, cause: "priceAboveLimit", types: aboveLimit.map(({ value }) => value) }
    : unknown;
}
