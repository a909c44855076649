import { billingOf, isSpot } from "@/lib/clouds/billing";
import type { Catalog, QuoteRequest } from "@/lib/clouds/types";
import type { PriceItem } from "../price";
import { findOption } from "../shared/sources";
import { type Draft, zoneParamsOf } from "./spec";

function inAnyZone(spec: Draft, instanceType: string): QuoteRequest {
  const { systemDiskCategory: category, systemDiskSize: size = 120, period } = spec;
  return {
    instanceType,
    spot: false,
    term: period === 12 ? { unit: "Year", count: 1 } : period && { unit: "Month", count: period },
    systemDisk: category && { category, size, level: spec.systemDiskPerformanceLevel },
    dataDisks: spec.dataDisks?.map(({ category, size, performanceLevel: level }) => ({
      category,
      size,
      level,
    })),
  };
}

/** Describes one node of a type, in the chosen zone that has the most stock of it. */
export async function machineOf(spec: Draft, instanceType: string, catalog: Catalog): Promise<QuoteRequest> {
  const place = zoneParamsOf(spec);
  const params = place && { ...place, billing: billingOf(spec.instanceChargeType, spec.spotStrategy) };
  const offer = params && (await findOption(catalog, "instanceTypes", instanceType, params));
  return {
    ...inAnyZone(spec, instanceType),
    zoneId: offer?.facts?.zoneId?.toString(),
    spot: isSpot(spec.spotStrategy),
  };
}

/** An added node is priced on demand, which is the most that a spot node can come to. */
export function workerNodes(spec: Draft): PriceItem | undefined {
  const [machine, ...alternatives] = (spec.instanceTypes ?? []).map((type) => inAnyZone(spec, type));
  return machine && { label: "nodes", machine, alternatives };
}

/** Counts the on-demand nodes in a pool of this size. Only the cost-optimised policy mixes them with spot. */
export function onDemandNodes(spec: Draft, size: number): number {
  const { onDemandBaseCapacity: base = 0, onDemandPercentageAboveBaseCapacity: share = 0 } = spec;
  if (!isSpot(spec.spotStrategy)) return size;
  return spec.multiAzPolicy === "COST_OPTIMIZED"
    ? Math.min(size, base) + Math.ceil((Math.max(0, size - base) * share) / 100)
    : 0;
}

/** The pool is priced as its first instance type, and at full scale as its most expensive. */
export async function price(spec: Draft, catalog: Catalog): Promise<PriceItem[]> {
  if (spec.sizing === "attached") return [];
  const [instanceType, ...others] = spec.instanceTypes ?? [];
  const size = spec.scalingConfig?.minSize ?? spec.desiredSize;
  if (!instanceType || size === undefined) return [{ label: "nodes" }];
  const machine = await machineOf(spec, instanceType, catalog);
  const alternatives = await Promise.all(others.map((type) => machineOf(spec, type, catalog)));
  const maxSize = spec.scalingConfig?.maxSize ?? size;
  const onDemand = {
    label: "nodes",
    quantity: onDemandNodes(spec, size),
    most: onDemandNodes(spec, maxSize),
    machine: { ...machine, spot: false },
    alternatives: alternatives.map((one) => ({ ...one, spot: false })),
  };
  const spot = {
    label: "nodes",
    quantity: size - onDemand.quantity,
    most: maxSize - onDemand.most,
    machine,
    alternatives,
  };
  return [
    ...[onDemand, spot].filter((line) => line.most > 0),
    ...(spec.internetMaxBandwidthOut || spec.scalingConfig?.isBondEip
      ? [{ label: "elasticIp", byUsage: true }]
      : []),
  ];
}
