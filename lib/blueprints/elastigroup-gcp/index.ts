import { compact, omit } from "es-toolkit";
import { defineBlueprint, type DraftOf } from "../define";
import { named } from "../resource-type";
import {
  groupAdoption,
  groupDefaults,
  groupMembers,
  groupProgram,
  type GroupSpec,
  groupTranslation,
  sizeRules,
  spotResourceType,
} from "../shared/elastigroup";
import { among, notAbove } from "../shared/rules";
import { tagRows } from "../tags";
import { migrations } from "./migrations";
import { schema, steps } from "./spec";

const gcpGroup = spotResourceType("spotinst:gcp/elastigroup:Elastigroup", {
  category: "compute",
  find: named("gcpGroups", "name"),
});

const common = {
  instanceTypesOndemand: "n2-standard-4",
  instanceTypesPreemptibles: ["n2-standard-4", "n2d-standard-4", "e2-standard-4"],
  disks: [
    {
      boot: true,
      autoDelete: true,
      initializeParams: { sourceImage: "projects/debian-cloud/global/images/family/debian-12" },
    },
  ],
  networkInterfaces: [{ network: "default" }],
};

function groupOf(spec: DraftOf<typeof schema>): GroupSpec {
  return {
    ...spec,
    spotTypes: spec.instanceTypesPreemptibles,
    onDemandTypes: compact([spec.instanceTypesOndemand]),
    anyType: Boolean(spec.instanceTypesCustoms),
    places: spec.availabilityZones,
    spotPercentage: spec.preemptiblePercentage,
    onDemandCount: spec.ondemandCount,
    fallback: spec.fallbackToOndemand,
  };
}

export const blueprint = defineBlueprint({
  ...groupDefaults,
  schema,
  steps,
  resourceTypes: [gcpGroup],
  migrations,
  regions: [
    "us-central1",
    "us-east1",
    "us-west1",
    "europe-west1",
    "europe-west4",
    "asia-east1",
    "asia-southeast1",
  ],
  presets: {
    batch: { ...common, shareBy: "percentage", preemptiblePercentage: 100 },
    service: {
      ...common,
      shareBy: "count",
      ondemandCount: 1,
      revertToPreemptibles: { performAt: "always" },
    },
  },
  coverage: [
    {
      type: gcpGroup.type,
      terraform: "spotinst_elastigroup_gcp",
      excluded: {
        "disks.initializeParams.diskSizeGb": "The provider never sends it, so a disk gets its image's size.",
      },
    },
  ],
  translation: groupTranslation("gcp", {
    fallbackToOd: "fallbackToOndemand",
    instanceTypes: "",
    health: "",
    "health.gracePeriod": "healthCheckGracePeriod",
    backendServiceConfig: "",
    backendServiceName: "serviceName",
    action: "",
    "scheduling.tasks": "scheduledTasks",
  }),
  adoption: groupAdoption("gcpGroups", gcpGroup.type),

  rules: (spec) =>
    compact([
      ...sizeRules(spec),
      !spec.instanceTypesOndemand &&
        !spec.instanceTypesPreemptibles &&
        !spec.instanceTypesCustoms && { path: "instanceTypesPreemptibles", code: "required" },
      !spec.imported && !spec.disks?.some(({ boot }) => boot) && { path: "disks", code: "needsBootDisk" },
      !spec.imported && !spec.networkInterfaces && { path: "networkInterfaces", code: "required" },
      !spec.imported && !spec.availabilityZones && { path: "availabilityZones", code: "required" },
      among("preferredAvailabilityZones", spec.preferredAvailabilityZones, spec.availabilityZones),
      notAbove("ondemandCount", spec.ondemandCount, spec.maxSize),
      // The provider crashes on a backend service without balancing settings.
      ...(spec.backendServices ?? []).map(
        ({ backendBalancing }, index) =>
          !backendBalancing && { path: `backendServices.${index}.backendBalancing`, code: "required" },
      ),
      // Without an action type, the provider sends no action, and reads back none of the policy's numbers.
      ...(["scalingUpPolicies", "scalingDownPolicies"] as const).flatMap((name) =>
        (spec[name] ?? []).map(
          ({ actionType }, index) => !actionType && { path: `${name}.${index}.actionType`, code: "required" },
        ),
      ),
      ...(spec.scheduledTasks ?? []).map((task, index) =>
        notAbove(`scheduledTasks.${index}.minCapacity`, task.minCapacity, task.maxCapacity),
      ),
    ]),

  // Spot lists no zones. Some Google Cloud regions have no zone a, so b and c are the safer guess.
  suggest: async ({ imported }, { region }) =>
    imported ? {} : { availabilityZones: [`${region}-b`, `${region}-c`] },

  async check({ availabilityZones }, { catalog: { region } }) {
    const value = availabilityZones?.find((zone) => !zone.startsWith(`${region}-`));
    return compact([
      value && { path: "availabilityZones", code: "outsideRegion", params: { value, region }, warning: true },
    ]);
  },

  program: (spec, target) =>
    groupProgram(
      gcpGroup("elastigroup", {
        ...omit(spec, ["shareBy"]),
        name: spec.name ?? target.name,
        labels: tagRows(target, spec.labels),
      }),
    ),

  // The state of a group made from a version 2 spec holds disk sizes, and removing them would change nothing.
  cloudOwned: (spec) => [
    ...groupDefaults.cloudOwned(spec),
    ...(spec.disks ?? []).map((_disk, index) => `disks.${index}.initializeParams.0.diskSizeGb`),
  ],

  loginGaps: ({ metadatas, networkInterfaces }) =>
    compact([
      !metadatas?.some(({ key }) => ["ssh-keys", "enable-oslogin"].includes(key)) && "projectKeysOnly",
      networkInterfaces?.every(({ accessConfigs }) => !accessConfigs) && "noPublicAddress",
    ]),
  tagField: "labels",

  ...groupMembers("gcpGroup", groupOf, (_spec, instanceTypesPreemptibles, ondemandCount) => ({
    instanceTypesPreemptibles,
    ondemandCount,
    fallbackToOndemand: true,
  })),
});
