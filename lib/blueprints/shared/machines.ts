import { Decimal } from "decimal.js";
import { billingOfMachine } from "@/lib/clouds/billing";
import type { Disk, Term } from "@/lib/clouds/machine";
import type { Catalog, QuoteRequest } from "@/lib/clouds/types";
import type { Issue } from "@/lib/platform/issues";
import type { DiagramNode } from "../blueprint";
import type { PriceItem } from "../price";
import { findOption } from "./sources";

export const SPOT_STRATEGIES = ["NoSpot", "SpotAsPriceGo", "SpotWithPriceLimit"] as const;

export const DISK_LEVELS = ["PL0", "PL1", "PL2", "PL3"] as const;

const MAX_TERM: Record<Term["unit"], number> = { Week: 4, Month: 9, Year: 3 };

/** An ESSD needs at least this many GiB for each performance level. */
const MIN_SIZE_BY_LEVEL: Record<string, number> = { PL2: 461, PL3: 1261 };

/** ECS sells subscriptions for these numbers of months. */
export const MONTHS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 24, 36, 48, 60];

export function termRules(path: string, term: Term | undefined): Issue[] {
  const limit = term && MAX_TERM[term.unit];
  return limit && term.count > limit ? [{ path, code: "maxValue", params: { limit } }] : [];
}

export function diskRules(path: string, { level = "", size }: Partial<Disk>): Issue[] {
  const limit = MIN_SIZE_BY_LEVEL[level];
  return limit && size && size < limit
    ? [{ path, code: "diskTooSmallForLevel", params: { level, limit } }]
    : [];
}

export function monthRules(path: string, months: number): Issue[] {
  return MONTHS.includes(months) ? [] : [{ path, code: "oneOf", params: { values: MONTHS.join(", ") } }];
}

/** The cloud releases no subscription machine before its term ends. */
export function subscriptionWarning(path: string, chargeType: string | undefined): Issue[] {
  return chargeType === "PrePaid"
    ? [{ path, code: "subscriptionHeld", warning: true, atDeletion: true }]
    : [];
}

/** ECS's families with GPUs have names such as `gn7i`, `ebmgn7` and `sccgn7ex`. */
export function hasGpu(instanceType: string | undefined): boolean {
  return /^ecs\.[a-z]*gn\d/.test(instanceType ?? "");
}

/** A public image's id says whether it has GPU drivers. An own image's id (`m-…`) does not. */
export function driverRules(path: string, instanceType: string | undefined, imageId = ""): Issue[] {
  return hasGpu(instanceType) && !/^m-|gpu_driver/.test(imageId)
    ? [{ path, code: "noGpuDrivers", warning: true }]
    : [];
}

/** The cloud launches no spot instance while its price is above the limit. */
export async function checkSpotLimit(
  path: string,
  limit: string | number | undefined,
  machine: QuoteRequest | undefined,
  catalog: Catalog,
): Promise<Issue[]> {
  if (limit === undefined || !machine) return [];
  const quote = await catalog.quote(machine);
  if (!quote?.instanceAmount || new Decimal(limit).gte(quote.instanceAmount)) return [];
  return [{ path, code: "belowSpotPrice", params: { price: `${quote.instanceAmount} ${quote.currency}` } }];
}

export async function checkSystemDisk(
  path: string,
  machine: QuoteRequest | undefined,
  catalog: Catalog,
): Promise<Issue[]> {
  if (!machine?.zoneId || !machine.systemDisk) return [];
  const { zoneId, instanceType, systemDisk } = machine;
  const offered = (await catalog.list({ list: "systemDisks", params: { zoneId, instanceType } })).map(
    ({ value }) => value,
  );
  // An empty answer means that the zone lacks the type, which its own field reports.
  if (offered.length === 0 || offered.includes(systemDisk.category)) return [];
  return [{ path, code: "diskNotSupported", params: { instanceType, values: offered.join(", ") } }];
}

export async function checkImageFits(
  path: string,
  diskSize: number,
  imageId: string | undefined,
  catalog: Catalog,
  params?: Record<string, string>,
): Promise<Issue[]> {
  const limit = Number((await findOption(catalog, "images", imageId, params))?.facts?.size ?? 0);
  return diskSize < limit ? [{ path, code: "diskSmallerThanImage", params: { limit } }] : [];
}

/** Finds the first zone that has every machine in stock, or else the first zone. */
export async function zoneWithStock(
  machines: (QuoteRequest | undefined)[],
  catalog: Catalog,
): Promise<string | undefined> {
  const zones = (await catalog.list({ list: "zones" })).map(({ value }) => value);
  const inStock = async (zoneId: string, machine: QuoteRequest | undefined): Promise<boolean> => {
    if (!machine) return true;
    const billing = billingOfMachine(machine);
    const types = await catalog.list({ list: "instanceTypes", params: { zoneId, billing } });
    return types.some(({ value, stock }) => value === machine.instanceType && stock !== "soldOut");
  };
  for (const zoneId of zones) {
    if ((await Promise.all(machines.map((machine) => inStock(zoneId, machine)))).every(Boolean))
      return zoneId;
  }
  return zones[0];
}

export function machineDiagram({ label, name, quantity, most, machine }: PriceItem): DiagramNode {
  const detail = [name, machine?.instanceType].filter(Boolean).join(" ");
  return {
    label,
    kind: "node",
    count: most && most !== quantity ? `${quantity}–${most}` : quantity,
    detail,
    spot: machine?.spot,
  };
}
