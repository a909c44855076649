import { type Json, listOrEmpty, objectOrEmpty } from "@/lib/platform/json";
import { typesOf } from "../fleet/pools";
import type { Pool } from "../machine";
import type { PoolTable, Resource } from "../tenant";
import { AWS_GROUP, AZURE_GROUP, GCP_GROUP } from "./package";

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
      types: typesOf([], types ?? "custom"),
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

export const POOLS: PoolTable = {
  [AWS_GROUP]: (group) =>
    elastigroup(group, group.properties.instanceTypesSpots, group.properties.availabilityZones),
  [GCP_GROUP]: (group) =>
    elastigroup(group, group.properties.instanceTypesPreemptibles, group.properties.availabilityZones),
  [AZURE_GROUP]: (group) =>
    elastigroup(group, objectOrEmpty(group.properties.vmSizes).spotSizes, group.properties.zones),
};
