import { mapValues, sortBy, uniq, uniqBy } from "es-toolkit";
import type { Catalog } from "@/lib/clouds/types";
import type { ResourceRecord } from "@/lib/engine/types";
import { type Advisable, type FleetPlan, limitsOf, limitText, sourceOf, spotTypeOf } from "../fleet";
import { onDemandNodes } from "./price";
import { type Draft, zoneParamsOf } from "./spec";

function spotTypesOf({ instanceTypes = [], spotStrategy, spotPriceLimits }: Draft): FleetPlan["spotTypes"] {
  const limitOf = (type: string): string | undefined =>
    spotPriceLimits?.find(({ instanceType }) => instanceType === type)?.priceLimit;
  return Object.assign({}, ...instanceTypes.map((type) => spotTypeOf(type, spotStrategy, limitOf(type))));
}

function sizeOf({ scalingConfig, desiredSize, instances }: Draft): number {
  return scalingConfig?.minSize ?? desiredSize ?? instances?.length ?? 0;
}

export function fleet(spec: Draft, resources: ResourceRecord[]): FleetPlan {
  return {
    source: sourceOf("ackNodePool", resources, /^node-pool$/),
    wanted: sizeOf(spec),
    place: zoneParamsOf(spec),
    onDemand: (running) => onDemandNodes(spec, running),
    spotTypes: spotTypesOf(spec),
  };
}

/** Lists the vSwitches of the cluster's VPC, with the pool's own first. */
async function switchesOf(
  { clusterId, vswitchIds = [] }: Draft,
  catalog: Catalog,
): Promise<{ id: string; zone: string }[]> {
  const switches = clusterId ? await catalog.list({ list: "vswitches", params: { clusterId } }) : [];
  return sortBy(switches, [({ value }) => Number(!vswitchIds.includes(value))]).map(({ value, facts }) => ({
    id: value,
    zone: String(facts?.zoneId),
  }));
}

type Bounds = Record<"minSize" | "maxSize", number>;

/** Advice sets a pool's minimum or, if it scales to zero, its maximum. The on-demand base always runs. */
function boundsFor({ minSize, maxSize }: Bounds, nodes: number, base: number): Bounds {
  return minSize > 0
    ? { minSize: nodes, maxSize: Math.max(nodes, maxSize) }
    : { minSize: base, maxSize: nodes };
}

export const advisable: Advisable<Draft> = {
  parent: { field: "clusterId", list: "ackClusters" },

  async choiceOf(spec, catalog) {
    const nodes = Math.max(1, sizeOf(spec) || (spec.scalingConfig?.maxSize ?? 0));
    const zones =
      spec.newVswitches?.map(({ zoneId }) => zoneId) ??
      (await switchesOf(spec, catalog))
        .filter(({ id }) => spec.vswitchIds?.includes(id))
        .map(({ zone }) => zone);
    const limits = mapValues(limitsOf(spotTypesOf(spec)), Number);
    const noFallback = !(spec.compensateWithOnDemand && spec.multiAzPolicy === "COST_OPTIMIZED");
    return (
      spec.instanceTypes && {
        nodes,
        choice: {
          instanceTypes: spec.instanceTypes,
          zones: uniq(zones),
          base: onDemandNodes(spec, nodes),
          limits,
          noFallback,
        },
      }
    );
  },

  zonesOf: async (spec, catalog) =>
    spec.newVswitches?.map(({ zoneId }) => zoneId) ??
    (spec.clusterId ? uniq((await switchesOf(spec, catalog)).map(({ zone }) => zone)) : undefined),

  keepsZones: ({ newVswitches }) => newVswitches !== undefined,

  async apply(spec, choice, nodes, catalog) {
    const switches = uniqBy(await switchesOf(spec, catalog), ({ zone }) => zone).filter(({ zone }) =>
      choice.zones.includes(zone),
    );
    const { scalingConfig } = spec;
    return {
      ...(scalingConfig
        ? { scalingConfig: { ...scalingConfig, ...boundsFor(scalingConfig, nodes, choice.base) } }
        : { sizing: "fixed", desiredSize: nodes }),
      vswitchIds: switches.length > 0 ? switches.map(({ id }) => id) : undefined,
      instanceChargeType: "PostPaid",
      instanceTypes: choice.instanceTypes,
      spotStrategy: "SpotWithPriceLimit",
      spotPriceLimits: choice.instanceTypes.map((instanceType) => ({
        instanceType,
        priceLimit: limitText(choice, instanceType),
      })),
      spotInstancePools: choice.instanceTypes.length,
      multiAzPolicy: "COST_OPTIMIZED",
      onDemandBaseCapacity: choice.base,
      onDemandPercentageAboveBaseCapacity: 0,
      compensateWithOnDemand: true,
      spotInstanceRemedy: true,
    };
  },
};
