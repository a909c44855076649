import { Decimal } from "decimal.js";
import type { PriceItem } from "@/lib/blueprints/price";
import { priceOf } from "@/lib/blueprints/quote-price";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Services } from "@/lib/identity/core/context";
import type { Outlay } from "@/lib/identity/core/spending";
import { type OpenWorkload } from "../store/open-workload";

export type NodeCost = Pick<Outlay, "currency" | "hourly" | "upfront">;

/** Prices worker nodes at the dearest type. An unknown price counts as nothing, and `known` says so. */
export async function costOfNodes(
  services: Services,
  { account, deployment, blueprint, revision: { spec } }: OpenWorkload,
  queue: string | undefined,
  count: number,
): Promise<NodeCost & { known: boolean }> {
  const catalog = catalogFor(services, account, deployment.region);
  const item = blueprint.workerNodes(spec, queue);
  const one: PriceItem[] = item ? [{ ...item, quantity: 1, most: undefined }] : [];
  const [line] = (await priceOf({ price: () => one }, spec, catalog)).lines;
  const amounts = line?.atMost ?? line?.amounts;
  const times = (amount = "0"): string => new Decimal(amount).times(count).toFixed();
  return {
    known: amounts !== undefined,
    currency: amounts?.currency ?? CLOUD_PROFILES[account.cloud].currency(account.details),
    hourly: times(line?.term ? "0" : amounts?.hourly),
    upfront: times(amounts?.upfront),
  };
}

/** An unknown cost is left out of an answer, so that it is not shown as zero. */
export function knownCost({ known, ...cost }: NodeCost & { known: boolean }): NodeCost | undefined {
  return known ? cost : undefined;
}

/** The outlay names no payer, so it follows the deployment's own split. */
export function outlayOf({ currency, hourly, upfront }: NodeCost, hours: number | null): Outlay {
  return { currency, hourly, upfront, hours, memberId: null, costCentreId: null, beyondLimits: false };
}
