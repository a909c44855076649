import { groupBy, partition } from "es-toolkit";
import { type Json, type JsonObject, listOrEmpty, objectOrEmpty, objectsIn } from "@/lib/platform/json";
import type { Translation } from "../blueprint";
import { groupTranslation } from "../shared/elastigroup";

function balancers(config: Json): JsonObject {
  const {
    CLASSIC = [],
    TARGET_GROUP = [],
    ...others
  } = groupBy(objectsIn(objectOrEmpty(config).loadBalancers), ({ type }) => String(type));
  return {
    elasticLoadBalancers: CLASSIC.map(({ name = null }) => name),
    targetGroupArns: TARGET_GROUP.map(({ arn = null }) => arn),
    ...others,
  };
}

function devices(mappings: Json): JsonObject {
  const [ephemeral, ebs] = partition(objectsIn(mappings), ({ virtualName }) => Boolean(virtualName));
  return { ephemeralBlockDevices: ephemeral, ebsBlockDevices: ebs };
}

function subnets(zones: Json): JsonObject {
  const subnetIds = objectsIn(zones).flatMap(({ subnetId, subnetIds = subnetId ? [subnetId] : [] }) =>
    listOrEmpty(subnetIds),
  );
  const placementGroupName = objectsIn(zones).find((zone) => zone.placementGroupName)?.placementGroupName;
  return subnetIds.length > 0
    ? { subnetIds, placementGroupName }
    : { zoneNames: objectsIn(zones).map(({ name = null }) => name) };
}

const MOVES: Translation["moves"] = {
  risk: "spotPercentage",
  availabilityVsCost: "orientation",
  fallbackToOd: "fallbackToOndemand",
  persistence: "",
  shouldPersistPrivateIp: "persistPrivateIp",
  shouldPersistBlockDevices: "persistBlockDevices",
  shouldPersistRootDevice: "persistRootDevice",
  "compute.availabilityZones": subnets,
  instanceTypes: "",
  weightedCapacity: "weight",
  requiredVCpu: "",
  requiredMemory: "",
  requiredGpu: "",
  "launchSpecification.images": (images) => ({ images: [{ images }] }),
  securityGroupIds: "securityGroups",
  keyPair: "keyName",
  tenancy: "placementTenancy",
  monitoring: "enableMonitoring",
  iamRole: (role) => ({ iamInstanceProfile: objectOrEmpty(role).arn ?? objectOrEmpty(role).name }),
  creditSpecification: "",
  loadBalancerNames: "elasticLoadBalancers",
  loadBalancersConfig: balancers,
  blockDeviceMappings: devices,
  ebs: "",
  volumes: (tagged) => ({ shouldTagVolumes: objectOrEmpty(tagged).shouldTag }),
  snapshots: (tagged) => ({ shouldTagSnapshots: objectOrEmpty(tagged).shouldTag }),
  enis: (tagged) => ({ shouldTagEnis: objectOrEmpty(tagged).shouldTag }),
  amis: (tagged) => ({ shouldTagAmis: objectOrEmpty(tagged).shouldTag }),
  "scaling.target": "scalingTargetPolicies",
  action: "",
  predictive: "",
  "scheduling.tasks": "scheduledTasks",
};

export const translation: Translation = {
  ...groupTranslation("aws", MOVES),
  // The provider sends zero for a share or a size that is left out, so such a group has no spot instance.
  defaults: {
    spotPercentage: 0,
    minSize: 0,
    orientation: "balanced",
    "scalingUpPolicies.statistic": "average",
    "scalingUpPolicies.operator": "gte",
    "scalingDownPolicies.statistic": "average",
    "scalingDownPolicies.operator": "lte",
    "scalingTargetPolicies.statistic": "average",
  },
};
