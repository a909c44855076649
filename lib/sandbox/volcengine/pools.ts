import { billingOf } from "../fleet/billing";
import { limitOf, metered, typesOf } from "../fleet/pools";
import type { PoolTable } from "../tenant";
import { INSTANCE, INSTANCE_TYPES, VOLUME } from "./market";

export const VOLUME_GIB_HOURLY = 0.0007;

export const POOLS: PoolTable = {
  [VOLUME]: metered("volume", ({ size }) => Number(size) * VOLUME_GIB_HOURLY),

  [INSTANCE]: ({ id, properties: instance }) => [
    {
      name: "instance",
      size: 1,
      ids: [id],
      types: typesOf(INSTANCE_TYPES, instance.instanceType),
      zones: [String(instance.zoneId)],
      billing: billingOf(instance.instanceChargeType, instance.spotStrategy),
      limits: { [String(instance.instanceType)]: limitOf(instance.spotPriceLimit) },
    },
  ],
};
