import { range } from "es-toolkit";
import { type Json, listOrEmpty, objectOrEmpty, objectsIn } from "@/lib/platform/json";
import { billingOf } from "../fleet/billing";
import { limitOf, metered, typesOf } from "../fleet/pools";
import type { Pool } from "../machine";
import { idFrom } from "../noise";
import type { Place, PoolTable, Resource } from "../tenant";
import { autoscaledSize } from "./autoscaler";
import { EHPC_CLUSTER } from "./ehpc";
import { EHPC_CLUSTER_V2, EHPC_QUEUE, loginNodeOf, queueSize, spotLimitOf } from "./ehpc-v2";
import { DEDICATED, findCluster, imageOf, NODE_POOL } from "./kubernetes";
import { INSTANCE_TYPES } from "./market";
import { FILE_SYSTEM, VSWITCH } from "./network";
import { hostNameOf } from "./scheduler";

function zonesIn(place: Place, vswitchIds: Json | undefined): string[] {
  return [vswitchIds ?? []].flat().map((id) => String(place.find(VSWITCH, id)?.properties.zoneId));
}

/** A pool whose machines have stable ids and are never replaced. */
function fixedPool(
  { id }: Resource,
  name: string,
  size: Json,
  type: Json | undefined,
): Omit<Pool, "zones" | "billing"> {
  const ids = range(Number(size)).map((index) => idFrom("i-", id, `${name.toLowerCase()}${index}`));
  return { name, size: ids.length, ids, types: typesOf(INSTANCE_TYPES, type) };
}

export const POOLS: PoolTable = {
  [FILE_SYSTEM]: metered("nas", () => 0.24),
  [NODE_POOL](resource, place) {
    const { properties: pool } = resource;
    const scaling = objectOrEmpty(pool.scalingConfig);
    const mixes = pool.multiAzPolicy === "COST_OPTIMIZED";
    const base = Number(pool.onDemandBaseCapacity ?? 0);
    const percent = Number(pool.onDemandPercentageAboveBaseCapacity ?? 0);
    return [
      {
        name: "node",
        software: {
          image: imageOf(pool),
          version: String(findCluster(place, pool.clusterId)?.properties.version),
        },
        size: scaling.enable ? autoscaledSize(place.tenant, resource) : Number(pool.desiredSize ?? 0),
        maxSize: scaling.enable ? Number(scaling.maxSize) : undefined,
        types: typesOf(INSTANCE_TYPES, pool.instanceTypes ?? "ecs.g7.xlarge"),
        zones: zonesIn(place, pool.vswitchIds),
        billing: billingOf(pool.instanceChargeType, pool.spotStrategy),
        limits: Object.fromEntries(
          objectsIn(pool.spotPriceLimits).map((limit) => [limit.instanceType, limitOf(limit.priceLimit)]),
        ),
        onDemand: (size) => (mixes ? base + Math.ceil((Math.max(0, size - base) * percent) / 100) : 0),
        keepsMix: true,
        termMonths: pool.instanceChargeType === "PrePaid" ? Number(pool.period ?? 1) : undefined,
        fallback: mixes && Boolean(pool.compensateWithOnDemand),
      },
    ];
  },

  [DEDICATED]: (cluster, place) => {
    const { masterInstanceTypes: types, masterVswitchIds, masterInstanceChargeType } = cluster.properties;
    const zones = zonesIn(place, masterVswitchIds);
    const billing = billingOf(masterInstanceChargeType);
    return [{ ...fixedPool(cluster, "Master", listOrEmpty(types).length, types), zones, billing }];
  },

  [EHPC_CLUSTER](cluster, place) {
    const { properties: inputs } = cluster;
    const zones = zonesIn(place, inputs.vswitchId);
    const billing = billingOf(inputs.ecsChargeType);
    const loginCount = inputs.deployMode === "Tiny" ? 0 : 1;
    const computeCount = Number(inputs.computeCount) + Number(inputs.releasedNodes ?? 0);
    return [
      {
        ...fixedPool(cluster, "Manager", inputs.managerCount ?? 1, inputs.managerInstanceType),
        zones,
        billing,
      },
      { ...fixedPool(cluster, "Login", loginCount, inputs.loginInstanceType), zones, billing },
      {
        ...fixedPool(cluster, "Compute", computeCount, inputs.computeInstanceType),
        zones,
        billing: billingOf(inputs.ecsChargeType, inputs.computeSpotStrategy),
        hostName: hostNameOf,
        limits: { [String(inputs.computeInstanceType)]: limitOf(inputs.computeSpotPriceLimit) },
      },
    ];
  },

  [EHPC_CLUSTER_V2](cluster, place) {
    const zones = zonesIn(place, cluster.properties.clusterVswitchId);
    const manager = objectOrEmpty(objectOrEmpty(cluster.properties.manager).managerNode);
    const login = loginNodeOf(cluster.properties)?.EcsResources[0];
    const billing = billingOf(manager.instanceChargeType, manager.spotStrategy);
    return [
      { ...fixedPool(cluster, "Manager", 1, manager.instanceType), zones, billing },
      { ...fixedPool(cluster, "Login", login ? 1 : 0, login?.InstanceType), zones, billing: "onDemand" },
    ];
  },

  [EHPC_QUEUE]({ properties: queue }, place) {
    const nodes = objectsIn(queue.computeNodes);
    const billing = billingOf(nodes[0]?.instanceChargeType, nodes[0]?.spotStrategy);
    const alike = nodes.filter((node) => billingOf(node.instanceChargeType, node.spotStrategy) === billing);
    return [
      {
        name: String(queue.queueName),
        hostName: hostNameOf,
        size: queueSize(queue),
        maxSize: queue.enableScaleOut ? Number(queue.maxCount) : undefined,
        types: typesOf(
          INSTANCE_TYPES,
          alike.map(({ instanceType }) => instanceType ?? ""),
        ),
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
};
