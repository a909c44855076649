import { compact, sumBy } from "es-toolkit";
import { isSpot } from "@/lib/clouds/billing";
import type { Disk, Term } from "@/lib/clouds/machine";
import type { QuoteRequest } from "@/lib/clouds/types";
import type { PriceItem } from "../price";
import type { Draft } from "./spec";

export function termOf({ periodUnit, period }: Draft): Term | undefined {
  return periodUnit && period ? { unit: periodUnit, count: period } : undefined;
}

export function systemDiskOf(spec: Draft): Disk | undefined {
  const { systemDiskType: category, systemDiskSize: size, systemDiskLevel: level } = spec;
  return category && size ? { category, size, level } : undefined;
}

/** In Tiny mode the manager also serves logins, so there is no login node. */
export function nodeRoles(spec: Draft): PriceItem[] {
  const { zoneId } = spec;
  const term = termOf(spec);
  const systemDisk = systemDiskOf(spec);
  // The cloud reports neither the term nor the spot strategy of an imported cluster.
  const knowable = !spec.imported && systemDisk && (spec.ecsChargeType !== "PrePaid" || term);
  const machine = (instanceType: string | undefined, spot = false): QuoteRequest | undefined =>
    instanceType && knowable ? { instanceType, zoneId, spot, term, systemDisk } : undefined;
  return compact([
    {
      label: "compute",
      quantity: spec.computeCount,
      machine: machine(spec.computeInstanceType, isSpot(spec.computeSpotStrategy)),
    },
    { label: "manager", quantity: spec.managerCount, machine: machine(spec.managerInstanceType) },
    spec.deployMode !== "Tiny" && { label: "login", quantity: 1, machine: machine(spec.loginInstanceType) },
  ]);
}

export function nodeCount(spec: Draft): number {
  return sumBy(nodeRoles(spec), ({ quantity = 0 }) => quantity);
}

export function price(spec: Draft): PriceItem[] {
  return compact([
    ...nodeRoles(spec),
    spec.volumeSource === "new" && { label: "fileSystem", byUsage: true },
    !spec.withoutElasticIp && { label: "elasticIp", byUsage: true },
    spec.imageOwnerAlias === "marketplace" && { label: "marketplaceImage" },
  ]);
}
