import { isEqual, omit } from "es-toolkit";
import * as z from "zod";
import { shapes } from "@/lib/clouds/spot/shapes.generated";
import { type Json, type JsonObject, listOrEmpty, objectOrEmpty, objectsIn } from "@/lib/platform/json";
import { Refusal, refuseIf } from "../refusal";
import { type SandboxProvider, type ResourceType, words } from "../resource-type";
import { Place } from "../tenant";

export const GCP_GROUP = "spotinst:gcp/elastigroup:Elastigroup";
export const AWS_GROUP = "spotinst:aws/elastigroup:Elastigroup";
export const AZURE_GROUP = "spotinst:index/elastigroupAzureV3:ElastigroupAzureV3";

/** A Spot account is not divided into regions. */
export const EVERYWHERE = "global";

function invalidIf(condition: unknown, message: string): void {
  refuseIf(condition, "VALIDATION_ERROR", message);
}

function requireSubset(part: Json | undefined, whole: Json | undefined, name: string): void {
  invalidIf(
    listOrEmpty(part).some((item) => !listOrEmpty(whole).includes(item)),
    `${name} must be among those of the group.`,
  );
}

function validateGroup(
  { minSize = 0, desiredCapacity = 0, maxSize = 0 }: JsonObject,
  revert: Json | undefined,
  windows: Json | undefined,
): void {
  invalidIf(
    Number(minSize) > Number(desiredCapacity) || Number(desiredCapacity) > Number(maxSize),
    "The target must lie between minimum and maximum.",
  );
  invalidIf(
    objectOrEmpty(revert).performAt === "timeWindow" && !windows,
    "Reverting in a time window needs a window.",
  );
  for (const window of listOrEmpty(windows)) {
    const [from = NaN, to = NaN] = [...String(window).matchAll(/(\w{3}):(\d\d):(\d\d)/g)].map(
      ([, day = "", hour, minute]) =>
        ("MonTueWedThuFriSatSun".indexOf(day) / 3) * 1440 + Number(hour) * 60 + Number(minute),
    );
    invalidIf(!((to - from + 10_080) % 10_080 >= 120), "A window must last at least 120 minutes.");
  }
}

const elastigroup: ResourceType = {
  idPrefix: "sig-",
  seconds: 3,
  launches: true,
  replaces: [],
  whenGone: { delete: (id) => new Refusal("GROUP_DOESNT_EXIST", `The group ${id} does not exist.`) },
};
const share = z.int().min(0).max(100);

const AWS_TASKS = words`backup_ami scale scaleUp percentageScaleUp scaleDown percentageScaleDown roll clusterRoll statefulUpdateCapacity statefulRecycle`;

const types: Record<string, ResourceType> = {
  [GCP_GROUP]: {
    ...elastigroup,
    unread: words`subnets disks gpu integrationDockerSwarm integrationGke backendServices networkInterfaces`,
    keeps: words`availabilityZones preferredAvailabilityZones instanceTypesOndemand instanceTypesPreemptibles disks networkInterfaces`,
    newNodes: words`instanceTypesOndemand instanceTypesPreemptibles instanceTypesCustoms gpu disks startupScript shutdownScript
      instanceNamePrefix minCpuPlatform serviceAccount shieldedInstanceConfig labels metadatas availabilityZones
      preferredAvailabilityZones networkInterfaces subnets tags ipForwarding`,
    cloudLimits: {
      healthCheckType: z.enum(["K8S_NODE", "BACKEND_SERVICE"]),
      // The real provider crashes on a backend service that has no `backendBalancing`.
      backendServices: z.array(z.looseObject({ backendBalancing: z.looseObject({}) })),
    },
    // The provider drops a disk's size, because it takes it as a string and then looks for a number.
    sends: ({ disks }) => ({
      disks: objectsIn(disks).map((disk) => ({
        ...disk,
        initializeParams: objectsIn(disk.initializeParams).map((params) => omit(params, ["diskSizeGb"])),
      })),
    }),
    conflicts: [["preemptiblePercentage", "ondemandCount"]],
    limits: {
      preemptiblePercentage: share,
      instanceNamePrefix: z.string().max(25),
      startupScript: z.base64(),
      shutdownScript: z.base64(),
      provisioningModel: z.enum(["SPOT", "PREEMPTIBLE"]),
    },
    validate(inputs, _place, previous) {
      validateGroup(inputs, listOrEmpty(inputs.revertToPreemptibles)[0], inputs.optimizationWindows);
      requireSubset(inputs.preferredAvailabilityZones, inputs.availabilityZones, "Preferred zones");
      invalidIf(
        !inputs.instanceTypesOndemand && !inputs.instanceTypesPreemptibles && !inputs.instanceTypesCustoms,
        "Give an instance type.",
      );
      invalidIf(
        !previous && !(objectsIn(inputs.disks).some(({ boot }) => boot) && inputs.networkInterfaces),
        "Give a boot disk and a network interface.",
      );
    },
  },
  [AWS_GROUP]: {
    ...elastigroup,
    refuses: ["product", "capacityUnit"],
    unread: words`updatePolicy waitForCapacity waitForCapacityTimeout instanceTypesWeights statefulDeallocation availabilityZones`,
    sticky: words`capacityUnit drainingTimeout ebsOptimized`,
    keeps: ["description"],
    defaults: { immediateOdRecoverThreshold: -1 },
    unreadDefaults: { maxReplacementsPercentage: -1 },
    newNodes: words`images imageId keyName onDemandTypes instanceTypesOndemand resourceRequirements instanceTypesSpots
      instanceTypesPreferredSpots instanceTypesWeights userData shutdownScript iamInstanceProfile cpuCredits cpuOptions
      placementTenancy enableMonitoring metadataOptions tags resourceTagSpecifications availabilityZones subnetIds securityGroups
      preferredAvailabilityZones elasticIps networkInterfaces ebsBlockDevices ephemeralBlockDevices ebsOptimized persistRootDevice
      persistBlockDevices blockDevicesMode persistPrivateIp privateIps statefulDeallocation`,
    cloudLimits: {
      availabilityZones: z.array(z.string().includes(":subnet-")),
      targetGroupArns: z.array(z.string().regex(/arn:aws:elasticloadbalancing:.*:\d{12}:targetgroup\/.+\//)),
      scheduledTasks: z.array(z.looseObject({ taskType: z.enum(AWS_TASKS) })),
    },
    sends: ({ spotPercentage = 0, ebsBlockDevices, ephemeralBlockDevices }) => ({
      spotPercentage,
      ephemeralBlockDevices: ebsBlockDevices && ephemeralBlockDevices,
    }),
    reads: ({ properties: { availabilityZones } }, _place, state) =>
      availabilityZones && !state.availabilityZones
        ? { subnetIds: listOrEmpty(availabilityZones).flatMap((zone) => String(zone).split(":")[1] ?? []) }
        : {},
    conflicts: [
      ["spotPercentage", "ondemandCount"],
      ["subnetIds", "availabilityZones"],
      ["instanceTypesSpots", "resourceRequirements"],
      ["instanceTypesOndemand", "onDemandTypes"],
    ],
    limits: { spotPercentage: share, userData: z.base64(), shutdownScript: z.base64() },
    validate(inputs, _place, previous) {
      const { performAt = "always" } = objectOrEmpty(inputs.revertToSpot);
      const persists = inputs.persistRootDevice || inputs.persistBlockDevices || inputs.persistPrivateIp;
      invalidIf(
        !isEqual(inputs.revertToSpot, previous?.properties.revertToSpot) &&
          performAt !== "always" &&
          inputs.orientation !== "availabilityOriented" &&
          !persists,
        "Only a group that is availability oriented or stateful can put off reverting.",
      );
      validateGroup(inputs, inputs.revertToSpot, objectOrEmpty(inputs.revertToSpot).timeWindows);
      requireSubset(inputs.instanceTypesPreferredSpots, inputs.instanceTypesSpots, "Preferred types");
      if (
        objectsIn(inputs.networkInterfaces).some(
          (one) => one.networkInterfaceId && one.associatePublicIpAddress,
        )
      )
        throw new Error("associate_public_ip_address must be undefined when using network_interface_id");
      invalidIf(inputs.subnetIds && !inputs.region, "Subnets need a region.");
      invalidIf(!inputs.imageId && !inputs.images, "Give an image.");
      invalidIf(
        inputs.preferredAvailabilityZones && inputs.orientation === "equalAzDistribution",
        "Equal distribution has no preferred zones.",
      );
    },
  },
  [AZURE_GROUP]: {
    ...elastigroup,
    refuses: ["os", "resourceGroupName"],
    sticky: words`drainingTimeout bootDiagnostics extensions`,
    keeps: ["login"],
    unreadDefaults: { availabilityVsCost: -1, spotPercentage: -1, onDemandCount: -1 },
    newNodes: words`vmSizes images customData userData shutdownScript vmNamePrefix managedServiceIdentities proximityPlacementGroups
      extensions secrets security tags network zones preferredZones loadBalancers osDisk dataDisks bootDiagnostics`,
    // The provider's SDK cannot write `secrets` as JSON.
    cloudLimits: { secrets: z.never() },
    outputs: () => ({ revertToSpot: { performAt: "always" } }),
    secrets: ["login.password"],
    reads: ({ properties: { login } }) => ({ login: login && { ...objectOrEmpty(login), password: "" } }),
    conflicts: [
      ["spotPercentage", "onDemandCount"],
      ["customData", "userData"],
    ],
    limits: {
      spotPercentage: share,
      customData: z.base64(),
      userData: z.base64(),
      shutdownScript: z.base64(),
      os: z.enum(["Linux", "Windows"]),
    },
    validate(inputs) {
      const { spotSizes, spotSizeAttributes } = objectOrEmpty(inputs.vmSizes);
      validateGroup(inputs, inputs.revertToSpot, inputs.optimizationWindows);
      requireSubset(inputs.preferredZones, inputs.zones, "Preferred zones");
      invalidIf(!spotSizes === !spotSizeAttributes, "Give spot sizes or their attributes.");
      invalidIf(objectsIn(inputs.images).flatMap(Object.values).flat().length !== 1, "Give one image.");
    },
  },
};

export const spotinst: SandboxProvider = {
  types,
  shapes,
  place: (_config, tenant) => new Place(tenant, EVERYWHERE),
  refusals: {
    outOfStock: () => new Refusal("CANT_CREATE_GROUP", "No spot market has capacity for the group."),
    denied: () => new Refusal("UNAUTHORIZED", "The token may not perform this action.", 401),
    throttled: () => new Refusal("RequestLimitExceeded", "Too many requests.", 429),
  },
  describe: ({ code, message, status, requestId }, _type, operation) =>
    `[ERROR] failed to ${operation.toLowerCase()} group: POST https://spot.sandbox.invalid/group: ${status} (request: "${requestId}") ${code}: ${message}`,
  describeHalfMade: (id) => `[ERROR] Timed out when creating group: ${id} has no healthy instances`,
};
