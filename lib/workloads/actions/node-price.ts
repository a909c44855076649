import { Decimal } from "decimal.js";
import { type PriceItem, priceOf } from "@/lib/blueprints/price";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Services } from "@/lib/identity/core/context";
import type { Outlay } from "@/lib/identity/core/spending";
import { ifRefused } from "@/lib/platform/errors";
import type { OpenWorkload } from "../store/open-workload";

export type NodeCost = Pick<Outlay, "currency" | "hourly" | "upfront">;

/** What so many worker nodes cost, all of the dearest type. An unknown price counts as nothing, and `known` says so. */
export async function costOfNodes(
  services: Services,
  { account, deployment, blueprint, revision: { spec } }: OpenWorkload,
  queue: string | undefined,
  count: number,
): Promise<NodeCost & { known: boolean; cores: number | undefined }> {
  const catalog = catalogFor(services, account, deployment.region);
  const item = blueprint.workerNodes(spec, queue);
  const one: PriceItem[] = item ? [{ ...item, quantity: 1, most: undefined }] : [];
  const [line] = (await priceOf({ price: () => one }, spec, catalog)).lines;
  const amounts = line?.atMost ?? line?.amounts;
  const types = amounts ? await catalog.list({ list: "allInstanceTypes" }).catch(ifRefused(() => [])) : [];
  const times = (amount = "0"): string => new Decimal(amount).times(count).toFixed();
  return {
    known: amounts !== undefined,
    cores: Number(types.find(({ value }) => value === line?.instanceType)?.facts?.cpu) || undefined,
    currency: amounts?.currency ?? CLOUD_PROFILES[account.cloud].currency(account.details),
    hourly: times(line?.term ? "0" : amounts?.hourly),
    upfront: times(amounts?.upfront),
  };
}

/** For nodes that follow their deployment's own split. */
export function outlayOf({ currency, hourly, upfront }: NodeCost, hours: number | null): Outlay {
  return { currency, hourly, upfront, hours, memberId: null, costCentreId: null, beyondLimits: false };
}
