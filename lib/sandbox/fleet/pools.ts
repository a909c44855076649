import { range, round } from "es-toolkit";
import { type Billing, billingOf } from "@/lib/clouds/billing";
import { type Json, type JsonObject, listOrEmpty, objectOrEmpty, objectsIn } from "@/lib/json";
import { EHPC_CLUSTER } from "../alibaba/ehpc";
import { EHPC_CLUSTER_V2, EHPC_QUEUE, loginNodeOf, queueSize, spotLimitOf } from "../alibaba/ehpc-v2";
import { DEDICATED, NODE_POOL } from "../alibaba/kubernetes";
import { INSTANCE_TYPES as ALIBABA_TYPES } from "../alibaba/market";
import { FILE_SYSTEM, VSWITCH } from "../alibaba/network";
import { idFrom, noise } from "../noise";
import { AWS_GROUP, AZURE_GROUP, GCP_GROUP } from "../spot/package";
import { Place, type Resource } from "../tenant";
import { INSTANCE, INSTANCE_TYPES as VOLCENGINE_TYPES, VOLUME } from "../volcengine/market";
import type { PricedType } from "./spot-market";

/** Machines that a resource keeps running. */
export interface Pool {
  name: string;
  size: number;
  /** What an autoscaler may grow it to. */
  most?: number;
  types: PricedType[];
  zones: string[];
  billing: Billing;
  limits?: Record<string, number | undefined>;
  /** How many nodes of a spot pool of this size run on demand. */
  onDemand?(size: number): number;
  fallback?: boolean;
  /** Machines with ids of their own are never replaced. */
  ids?: string[];
  /** What the bill calls it, if it is no instance. */
  product?: string;
}

const KNOWN_TYPES = [...ALIBABA_TYPES, ...VOLCENGINE_TYPES];

function typesOf(ids: Json | undefined): PricedType[] {
  return [ids ?? []]
    .flat()
    .map(String)
    .map(
      (id) => KNOWN_TYPES.find((type) => type.id === id) ?? { id, hourly: round(0.15 + 0.25 * noise(id), 3) },
    );
}

function zonesIn(place: Place, vswitchIds: Json | undefined): string[] {
  return [vswitchIds ?? []].flat().map((id) => String(place.find(VSWITCH, id)?.properties.zoneId));
}

function limitOf(value: Json | undefined): number | undefined {
  return Number(value) || undefined;
}

function fixedPool(
  { id }: Resource,
  name: string,
  size: Json | undefined,
  type: Json | undefined,
  zones: string[],
  billing: Billing,
): Pool {
  const ids = range(Number(size)).map((index) => idFrom("i-", id, `${name.toLowerCase()}${index}`));
  return { name, size: ids.length, ids, types: typesOf(type), zones, billing };
}

function metered(
  product: string,
  hourly: (properties: JsonObject) => number,
): (resource: Resource) => Pool[] {
  return ({ id, properties }) => [
    {
      name: product,
      product,
      size: 1,
      ids: [id],
      types: [{ id: product, hourly: hourly(properties) }],
      zones: [""],
      billing: "onDemand",
    },
  ];
}

function elastigroup(
  { properties: group }: Resource,
  types: Json | undefined,
  zones: Json | undefined,
): Pool[] {
  const spotShare = Number(group.spotPercentage ?? group.preemptiblePercentage ?? 100) / 100;
  return [
    {
      name: "node",
      size: Number(group.desiredCapacity ?? 0),
      types: typesOf(types ?? "custom"),
      zones: listOrEmpty(zones ?? [`${group.region}a`, `${group.region}b`]).map((zone) =>
        String(zone).replace(/:.*/, ""),
      ),
      billing: "spot",
      onDemand: (size) =>
        Number(group.ondemandCount ?? group.onDemandCount ?? Math.ceil(size * (1 - spotShare))),
      fallback: Boolean(group.fallbackToOndemand ?? group.fallbackToOnDemand),
    },
  ];
}

export const POOLS: Record<string, (resource: Resource, place: Place) => Pool[]> = {
  [FILE_SYSTEM]: metered("nas", () => 0.24),
  [VOLUME]: metered("volume", ({ size }) => Number(size) * 0.0007),

  [NODE_POOL]({ properties: pool }, place) {
    const scaling = objectOrEmpty(pool.scalingConfig);
    const mixes = pool.multiAzPolicy === "COST_OPTIMIZED";
    const base = Number(pool.onDemandBaseCapacity ?? 0);
    return [
      {
        name: "node",
        size: Number((scaling.enable ? scaling.minSize : pool.desiredSize) ?? 0),
        most: scaling.enable ? Number(scaling.maxSize) : undefined,
        types: typesOf(pool.instanceTypes ?? "ecs.g7.xlarge"),
        zones: zonesIn(place, pool.vswitchIds),
        billing: billingOf(pool.instanceChargeType, pool.spotStrategy),
        limits: Object.fromEntries(
          objectsIn(pool.spotPriceLimits).map((limit) => [limit.instanceType, limitOf(limit.priceLimit)]),
        ),
        onDemand: (size) =>
          mixes
            ? base +
              Math.ceil(
                (Math.max(0, size - base) * Number(pool.onDemandPercentageAboveBaseCapacity ?? 0)) / 100,
              )
            : 0,
        fallback: mixes && Boolean(pool.compensateWithOnDemand),
      },
    ];
  },

  [DEDICATED]: (cluster, place) => {
    const { masterInstanceTypes: types, masterVswitchIds, masterInstanceChargeType } = cluster.properties;
    return [
      fixedPool(
        cluster,
        "Master",
        listOrEmpty(types).length,
        types,
        zonesIn(place, masterVswitchIds),
        billingOf(masterInstanceChargeType),
      ),
    ];
  },

  [EHPC_CLUSTER](cluster, place) {
    const { properties: inputs } = cluster;
    const zones = zonesIn(place, inputs.vswitchId);
    const billing = billingOf(inputs.ecsChargeType);
    return [
      fixedPool(cluster, "Manager", inputs.managerCount ?? 1, inputs.managerInstanceType, zones, billing),
      fixedPool(
        cluster,
        "Login",
        inputs.deployMode === "Tiny" ? 0 : 1,
        inputs.loginInstanceType,
        zones,
        billing,
      ),
      {
        ...fixedPool(
          cluster,
          "Compute",
          inputs.computeCount,
          inputs.computeInstanceType,
          zones,
          billingOf(inputs.ecsChargeType, inputs.computeSpotStrategy),
        ),
        limits: { [String(inputs.computeInstanceType)]: limitOf(inputs.computeSpotPriceLimit) },
      },
    ];
  },

  [EHPC_CLUSTER_V2](cluster, place) {
    const zones = zonesIn(place, cluster.properties.clusterVswitchId);
    const manager = objectOrEmpty(objectOrEmpty(cluster.properties.manager).managerNode);
    const login = loginNodeOf(cluster.properties)?.EcsResources[0];
    return [
      fixedPool(
        cluster,
        "Manager",
        1,
        manager.instanceType,
        zones,
        billingOf(manager.instanceChargeType, manager.spotStrategy),
      ),
      fixedPool(cluster, "Login", login ? 1 : 0, login?.InstanceType, zones, "onDemand"),
    ];
  },

  [EHPC_QUEUE]({ properties: queue }, place) {
    const nodes = objectsIn(queue.computeNodes);
    const billing = billingOf(nodes[0]?.instanceChargeType, nodes[0]?.spotStrategy);
    const alike = nodes.filter((node) => billingOf(node.instanceChargeType, node.spotStrategy) === billing);
    return [
      {
        name: String(queue.queueName),
        size: queueSize(queue),
        most: queue.enableScaleOut ? Number(queue.maxCount) : undefined,
        types: typesOf(alike.map(({ instanceType }) => instanceType ?? "")),
        zones: zonesIn(
          place,
          queue.vswitchIds ?? place.find(EHPC_CLUSTER_V2, queue.clusterId)?.properties.clusterVswitchId,
        ),
        billing,
        limits: Object.fromEntries(alike.map((node) => [node.instanceType, spotLimitOf(node)])),
        fallback: alike.length < nodes.length,
      },
    ];
  },

  [INSTANCE]: ({ id, properties: instance }) => [
    {
      name: "instance",
      size: 1,
      ids: [id],
      types: typesOf(instance.instanceType),
      zones: [String(instance.zoneId)],
      billing: billingOf(instance.instanceChargeType, instance.spotStrategy),
      limits: { [String(instance.instanceType)]: limitOf(instance.spotPriceLimit) },
    },
  ],

  [AWS_GROUP]: (group) =>
    elastigroup(group, group.properties.instanceTypesSpots, group.properties.availabilityZones),
  [GCP_GROUP]: (group) =>
    elastigroup(group, group.properties.instanceTypesPreemptibles, group.properties.availabilityZones),
  [AZURE_GROUP]: (group) =>
    elastigroup(group, objectOrEmpty(group.properties.vmSizes).spotSizes, group.properties.zones),
};
