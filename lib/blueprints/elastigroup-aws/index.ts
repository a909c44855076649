import { compact, omit } from "es-toolkit";
import { type JsonObject, objectsIn } from "@/lib/platform/json";
import { defineBlueprint, type DraftOf } from "../define";
import { named } from "../resource-type";
import {
  groupAdoption,
  groupDefaults,
  groupMembers,
  groupProgram,
  type GroupSpec,
  sizeRules,
  spotResourceType,
  withShare,
} from "../shared/elastigroup";
import { among, notAbove } from "../shared/rules";
import { tagRows } from "../tags";
import { schema, steps } from "./spec";
import { translation } from "./translation";

const INTEGRATIONS = [
  "Beanstalk",
  "Codedeploy",
  "DockerSwarm",
  "Ecs",
  "Gitlab",
  "Kubernetes",
  "Mesosphere",
  "Nomad",
  "Rancher",
  "Route53",
];

const awsGroup = spotResourceType("spotinst:aws/elastigroup:Elastigroup", {
  category: "compute",
  find: named("awsGroups", "name"),
});

const common = {
  instanceTypesOndemand: "m6i.xlarge",
  instanceTypesSpots: ["m6i.xlarge", "m6a.xlarge", "m5.xlarge"],
};

function withTaskName(task: JsonObject): JsonObject {
  return task.taskType === "backupAmi" ? { ...task, taskType: "backup_ami" } : task;
}

function groupOf(spec: DraftOf<typeof schema>): GroupSpec {
  return {
    ...spec,
    spotTypes: spec.instanceTypesSpots,
    onDemandTypes: compact([spec.instanceTypesOndemand, ...(spec.onDemandTypes ?? [])]),
    anyType: Boolean(spec.resourceRequirements),
    places: spec.subnetIds ?? spec.availabilityZones,
    onDemandCount: spec.ondemandCount,
    fallback: spec.fallbackToOndemand,
  };
}

export const blueprint = defineBlueprint({
  ...groupDefaults,
  schema,
  steps,
  resourceTypes: [awsGroup],
  migrations: [
    (spec) => ({
      ...withShare(spec, "spotPercentage", 0),
      ...(spec.scheduledTasks ? { scheduledTasks: objectsIn(spec.scheduledTasks).map(withTaskName) } : {}),
    }),
  ],
  regions: [
    "us-east-1",
    "us-east-2",
    "us-west-2",
    "eu-west-1",
    "eu-central-1",
    "ap-southeast-1",
    "ap-northeast-1",
  ],
  presets: {
    batch: { ...common, shareBy: "percentage", spotPercentage: 100, orientation: "costOriented" },
    service: {
      ...common,
      shareBy: "count",
      ondemandCount: 1,
      orientation: "availabilityOriented",
      revertToSpot: { performAt: "always" },
      autoHealing: true,
      healthCheckType: "EC2",
    },
  },
  coverage: [
    {
      type: awsGroup.type,
      terraform: "spotinst_elastigroup_aws",
      excluded: {
        ...Object.fromEntries(
          INTEGRATIONS.map((name) => [`integration${name}`, "An integration with a third party."]),
        ),
        region: "It is the deployment's region.",
        itfs: "Intelligent Traffic Flow is an integration that creates and rewrites load balancer rules outside the stack.",
        statefulInstanceActions:
          "These are commands to single instances, which every later apply would repeat.",
      },
    },
  ],
  translation,
  adoption: groupAdoption("awsGroups", awsGroup.type, ({ subnetIds }) =>
    Array.isArray(subnetIds) && subnetIds.length > 0 ? { availabilityZones: undefined } : {},
  ),

  rules: (spec) =>
    compact([
      ...sizeRules(spec),
      among("instanceTypesPreferredSpots", spec.instanceTypesPreferredSpots, spec.instanceTypesSpots),
      spec.preferredAvailabilityZones &&
        spec.orientation === "equalAzDistribution" && {
          path: "preferredAvailabilityZones",
          code: "noPreferenceWhenEqual",
        },
      spec.revertToSpot &&
        spec.revertToSpot.performAt !== "always" &&
        spec.orientation !== "availabilityOriented" &&
        !(spec.persistRootDevice || spec.persistBlockDevices || spec.persistPrivateIp) && {
          path: "revertToSpot.performAt",
          code: "revertNeedsAvailability",
        },
      spec.ephemeralBlockDevices &&
        !spec.ebsBlockDevices && { path: "ephemeralBlockDevices", code: "needsEbsDevice" },
      ...(spec.networkInterfaces ?? []).map(
        ({ networkInterfaceId, associatePublicIpAddress }, index) =>
          networkInterfaceId &&
          associatePublicIpAddress && {
            path: `networkInterfaces.${index}.associatePublicIpAddress`,
            code: "interfaceHasAddress",
          },
      ),
      notAbove("ondemandCount", spec.ondemandCount, spec.maxSize),
      notAbove("waitForCapacity", spec.waitForCapacity, spec.desiredCapacity),
    ]),

  program: (spec, target) =>
    groupProgram(
      awsGroup("elastigroup", {
        ...omit(spec, ["shareBy"]),
        name: spec.name ?? target.name,
        region: target.region,
        // Beside instance store, the provider crashes as it reads a volume type that is not in capitals.
        ebsBlockDevices: spec.ebsBlockDevices?.map((device) =>
          spec.ephemeralBlockDevices ? { ...device, volumeType: device.volumeType?.toUpperCase() } : device,
        ),
        tags: tagRows(target, spec.tags),
      }),
    ),

  loginGaps: ({ keyName, networkInterfaces, elasticIps }) =>
    compact([
      !keyName && "noKey",
      !elasticIps && !networkInterfaces?.some((one) => one.associatePublicIpAddress) && "addressBySubnet",
    ]),

  ...groupMembers("awsGroup", groupOf, (spec, spotTypes, ondemandCount) => ({
    instanceTypesSpots: spotTypes,
    ondemandCount,
    fallbackToOndemand: true,
    instanceTypesPreferredSpots: spec.instanceTypesPreferredSpots?.filter((type) => spotTypes.includes(type)),
    instanceTypesWeights: spec.instanceTypesWeights?.filter(({ instanceType }) =>
      [...spotTypes, spec.instanceTypesOndemand].includes(instanceType),
    ),
  })),
});
