import * as z from "zod";
import { objectOrEmpty } from "@/lib/platform/json";
import {
  choice,
  decimal,
  group,
  integer,
  ipv4,
  list,
  picker,
  script,
  text,
  toggle,
  token,
} from "@/lib/spec/controls";
import { has, is, not, rare, sticky, update, when, withTraits } from "@/lib/spec/field";
import { asBase64, asText } from "@/lib/spec/wire";
import {
  fallback,
  groupBasics,
  onDemandCount,
  performAt,
  seconds,
  shareBy,
  spotShare,
  timeWindows,
} from "../shared/elastigroup-fields";
import { from } from "../shared/sources";
import { scaling } from "./scaling";

// Names and limits follow the provider's schema, and spotinst/elastigroup_aws* in its Terraform source.
const HEALTH_CHECKS = [
  "EC2",
  "ELB",
  "TARGET_GROUP",
  "HCS",
  "K8S_NODE",
  "NOMAD_NODE",
  "ECS_CLUSTER_INSTANCE",
] as const;

const TARGET_GROUP = /^arn:aws:elasticloadbalancing:.*:\d{12}:targetgroup\/.+\//;

const type = picker(from("awsSpotTypes"), { open: true });
const types = list(type, { distinct: true });
const flag = toggle(rare).optional();
const optionalToggle = toggle().optional();
const names = list(token({ max: 512 }), { ...rare, distinct: true }).optional();
const percent = integer({ min: 1, max: 100, unit: "%" });
const imageId = token({ placeholder: "ami-0123456789abcdef0", rules: [[/^ami-[\da-f]+$/, "malformed"]] });

const basics = {
  ...groupBasics,
  description: sticky(groupBasics.description),
  capacityUnit: sticky(choice(["instance", "weight"], { ...rare, change: "refused" }).optional()),
};

const strategy = {
  shareBy,
  spotPercentage: spotShare,
  ondemandCount: onDemandCount,
  orientation: choice(["balanced", "costOriented", "availabilityOriented", "equalAzDistribution"], {
    initial: "balanced",
  }),
  fallbackToOndemand: fallback,
  revertToSpot: group({
    performAt,
    timeWindows: when(is("performAt", "timeWindow"), timeWindows),
  }).optional(),
  drainingTimeout: sticky(seconds()),
  lifetimePeriod: token(rare).optional(),
  minimumInstanceLifetime: integer({ ...rare, min: 1, unit: "h" }).optional(),
  maxReplacementsPercentage: integer({ ...rare, min: 1, max: 100, unit: "%" }).optional(),
  immediateOdRecoverThreshold: integer({ ...rare, min: 1 }).optional(),
  utilizeReservedInstances: toggle({ ...rare, initial: true }).optional(),
  utilizeCommitments: flag,
  considerOdPricing: flag,
  restrictSingleAz: flag,
};

const requirements = group({
  requiredVcpuMinimum: integer({ min: 1, max: 64 }),
  requiredVcpuMaximum: integer({ min: 1, max: 64 }),
  requiredMemoryMinimum: integer({ min: 1, max: 512, unit: "GiB" }),
  requiredMemoryMaximum: integer({ min: 1, max: 512, unit: "GiB" }),
  requiredGpuMinimum: integer({ min: 1, max: 16 }).optional(),
  requiredGpuMaximum: integer({ min: 1, max: 16 }).optional(),
  excludedInstanceFamilies: names,
  excludedInstanceGenerations: names,
  excludedInstanceTypes: names,
});

const machines = {
  product: choice(
    [
      "Linux/UNIX",
      "Windows",
      "SUSE Linux",
      "Red Hat Enterprise Linux",
      "Linux/UNIX (Amazon VPC)",
      "SUSE Linux (Amazon VPC)",
      "Windows (Amazon VPC)",
    ],
    { initial: "Linux/UNIX", change: "refused" },
  ),
  images: list(group({ images: list(group({ id: imageId }), { max: 2 }) }), { ...rare, max: 1 }).optional(),
  imageId: when(not(has("images")), imageId),
  keyName: text().optional(),
  onDemandTypes: list(type, { ...rare, distinct: true }).optional(),
  instanceTypesOndemand: when(not(has("onDemandTypes")), type),
  resourceRequirements: list(requirements, { ...rare, max: 1 }).optional(),
  instanceTypesSpots: when(not(has("resourceRequirements")), types),
  instanceTypesPreferredSpots: when(has("instanceTypesSpots"), types.optional()),
  instanceTypesWeights: when(
    is("capacityUnit", "weight"),
    list(group({ instanceType: type, weight: integer({ min: 1 }) }), {
      distinct: "instanceType",
      unread: true,
    }).optional(),
  ),
  userData: asBase64(script()).optional(),
  shutdownScript: asBase64(script(rare)).optional(),
  iamInstanceProfile: token(rare).optional(),
  cpuCredits: choice(["standard", "unlimited"], rare).optional(),
  cpuOptions: group({ threadsPerCore: choice([1, 2]) }, rare).optional(),
  placementTenancy: choice(["default", "dedicated"], rare).optional(),
  enableMonitoring: flag,
  metadataOptions: group(
    {
      httpTokens: choice(["required", "optional"], { initial: "required" }),
      httpPutResponseHopLimit: integer({ min: 1, max: 64 }).optional(),
      instanceMetadataTags: sticky(choice(["enabled", "disabled"]).optional()),
    },
    rare,
  ).optional(),
  tags: list(group({ key: text(), value: text().optional() }), {
    ...rare,
    max: 49,
    distinct: "key",
  }).optional(),
  resourceTagSpecifications: list(
    group({
      shouldTagVolumes: optionalToggle,
      shouldTagSnapshots: optionalToggle,
      shouldTagEnis: optionalToggle,
      shouldTagAmis: optionalToggle,
    }),
    { ...rare, max: 1 },
  ).optional(),
};

const network = {
  availabilityZones: list(
    token({
      placeholder: "us-east-1a:subnet-0a1b2c3d",
      rules: [[/^[a-z\d-]+:subnet-\w+(:.+)?$/, "zoneAndSubnet"]],
    }),
    { ...rare, distinct: true, unread: true },
  ).optional(),
  subnetIds: when(
    not(has("availabilityZones")),
    list(token({ placeholder: "subnet-…" }), { distinct: true }),
  ),
  securityGroups: list(token({ placeholder: "sg-…" }), { distinct: true }),
  targetGroupArns: list(
    token({
      max: 512,
      placeholder: "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/web/1a2b",
      rules: [[TARGET_GROUP, "targetGroupArn"]],
    }),
    { ...update, distinct: true },
  ).optional(),
  elasticLoadBalancers: withTraits(update, names),
  preferredAvailabilityZones: names,
  elasticIps: names,
  networkInterfaces: list(
    group({
      deviceIndex: asText(integer({ max: 15, initial: 0 })),
      associatePublicIpAddress: optionalToggle,
      associateIpv6Address: optionalToggle,
      deleteOnTermination: toggle({ initial: true }).optional(),
      description: text(rare).optional(),
      networkInterfaceId: token(rare).optional(),
      privateIpAddress: ipv4(rare).optional(),
      secondaryPrivateIpAddressCount: asText(integer(rare)).optional(),
    }),
    { ...rare, distinct: "deviceIndex" },
  ).optional(),
};

const perResource = group(
  {
    baseSize: integer(),
    resource: choice(["CPU", "MEMORY"], { initial: "CPU" }),
    sizePerResourceUnit: integer({ min: 1 }),
  },
  rare,
).optional();

const disks = {
  ebsBlockDevices: list(
    group({
      deviceName: token({ initial: "/dev/xvda" }),
      volumeType: token({
        initial: "gp3",
        suggestions: ["gp3", "gp2", "io1", "st1", "sc1", "standard"],
      }).optional(),
      dynamicVolumeSize: perResource,
      volumeSize: when(
        not(has("dynamicVolumeSize")),
        integer({ min: 1, max: 65_536, unit: "GiB", initial: 50 }).optional(),
      ),
      encrypted: optionalToggle,
      deleteOnTermination: toggle({ initial: true }).optional(),
      dynamicIops: perResource,
      iops: when(not(has("dynamicIops")), integer({ ...rare, min: 1 }).optional()),
      throughput: integer({ ...rare, min: 1, unit: "MiB/s" }).optional(),
      kmsKeyId: token(rare).optional(),
      snapshotId: token(rare).optional(),
    }),
    { distinct: "deviceName" },
  ).optional(),
  ephemeralBlockDevices: list(
    group({ deviceName: token(), virtualName: token({ placeholder: "ephemeral0" }) }),
    rare,
  ).optional(),
  ebsOptimized: sticky(flag),
  persistRootDevice: flag,
  persistBlockDevices: flag,
  blockDevicesMode: choice(["reattach", "onLaunch"], rare).optional(),
  persistPrivateIp: flag,
  privateIps: when(
    is("persistPrivateIp", true),
    list(ipv4(), { ...rare, distinct: true, unique: true }).optional(),
  ),
  statefulDeallocation: group(
    {
      shouldDeleteVolumes: optionalToggle,
      shouldDeleteSnapshots: optionalToggle,
      shouldDeleteImages: optionalToggle,
      shouldDeleteNetworkInterfaces: optionalToggle,
    },
    { ...rare, unread: true },
  ).optional(),
};

const rollConfig = group({
  batchSizePercentage: percent,
  healthCheckType: choice([...HEALTH_CHECKS, "NONE"]).optional(),
  gracePeriod: seconds(),
  waitForRollPercentage: decimal({ ...rare, min: 1, max: 100, unit: "%" }).optional(),
  waitForRollTimeout: when(has("waitForRollPercentage"), integer({ ...rare, min: 1, unit: "s" })),
  strategy: group(
    {
      action: choice(["REPLACE_SERVER", "RESTART_SERVER"]),
      batchMinHealthyPercentage: percent.optional(),
      shouldDrainInstances: optionalToggle,
      onFailure: group({
        actionType: choice(["DETACH_NEW", "DETACH_OLD"]),
        batchNum: integer({ min: 1 }).optional(),
        drainingTimeout: seconds({}),
        shouldDecrementTargetCapacity: optionalToggle,
        shouldHandleAllBatches: optionalToggle,
      }).optional(),
    },
    rare,
  ).optional(),
});

const operations = {
  healthCheckType: choice(HEALTH_CHECKS).optional(),
  autoHealing: toggle({ onIfUnset: true }).optional(),
  healthCheckGracePeriod: seconds({}),
  healthCheckUnhealthyDurationBeforeReplacement: seconds({}),
  updatePolicy: group(
    {
      shouldRoll: toggle({ initial: false }),
      shouldResumeStateful: toggle({ initial: false }),
      autoApplyTags: optionalToggle,
      rollConfig: when(is("shouldRoll", true), rollConfig),
    },
    { unread: true, restartsAlways: ({ spec }) => objectOrEmpty(spec.updatePolicy).shouldRoll === true },
  ).optional(),
  signals: list(
    group({ name: choice(["INSTANCE_READY", "INSTANCE_READY_TO_SHUTDOWN"]), timeout: seconds({}) }),
    { ...rare, distinct: "name" },
  ).optional(),
  waitForCapacity: integer({ ...rare, min: 1 }).optional(),
  waitForCapacityTimeout: when(has("waitForCapacity"), integer({ ...rare, min: 1, unit: "s" })),
  logging: group({ export: group({ s3s: list(group({ id: token() })) }) }, rare).optional(),
};

export const steps = { basics, strategy, machines, network, disks, scaling, operations };
export const schema = z.strictObject({
  ...basics,
  ...strategy,
  ...machines,
  ...network,
  ...disks,
  ...scaling,
  ...operations,
});
