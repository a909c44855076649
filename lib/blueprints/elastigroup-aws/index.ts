import { omit } from "es-toolkit";
import { groupReach } from "@/lib/blueprints/shared/elastigroup";
import { defineBlueprint } from "../define";
import { tagRows } from "../resources/declare";
import { awsGroup } from "../resources/spotinst";
import {
  everyGroup,
  groupAdoption,
  groupDiagram,
  groupFleet,
  groupProgram,
  sizeRules,
} from "../shared/elastigroup";
import { among, broken, notAbove } from "../shared/rules";
import { schema, steps } from "./spec";

const TYPE = "spotinst:aws/elastigroup:Elastigroup";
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

const common = {
  instanceTypesOndemand: "m6i.xlarge",
  instanceTypesSpots: ["m6i.xlarge", "m6a.xlarge", "m5.xlarge"],
};

export const blueprint = defineBlueprint({
  ...everyGroup,
  schema,
  steps,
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
      type: TYPE,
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
  adoption: groupAdoption("awsGroups", TYPE, ({ subnetIds }) =>
    Array.isArray(subnetIds) && subnetIds.length > 0 ? { availabilityZones: undefined } : {},
  ),

  rules: (spec) => [
    ...sizeRules(spec),
    ...broken(
      among("instanceTypesPreferredSpots", spec.instanceTypesPreferredSpots, spec.instanceTypesSpots),
      spec.preferredAvailabilityZones &&
        spec.orientation === "equalAzDistribution" && {
          path: "preferredAvailabilityZones",
          code: "noPreferenceWhenEqual",
        },
      notAbove("ondemandCount", spec.ondemandCount, spec.maxSize),
      notAbove("waitForCapacity", spec.waitForCapacity, spec.desiredCapacity),
    ),
  ],

  program: (spec, target) =>
    groupProgram(
      awsGroup("elastigroup", {
        ...omit(spec, ["shareBy"]),
        name: spec.name ?? target.name,
        region: target.region,
        tags: tagRows(target, spec.tags),
      }),
    ),

  reach: (spec) =>
    groupReach(
      spec,
      [spec.instanceTypesOndemand, spec.onDemandTypes, spec.instanceTypesSpots],
      spec.resourceRequirements,
    ),
  fleet: (spec, resources) =>
    groupFleet("awsGroup", resources, spec, spec.spotPercentage, spec.ondemandCount),

  diagram: (spec) =>
    groupDiagram(
      spec,
      spec.instanceTypesSpots,
      spec.spotPercentage !== 0,
      spec.subnetIds ?? spec.availabilityZones,
    ),
});
