import * as z from "zod";
import { type Json, type JsonObject, objectsIn } from "@/lib/platform/json";
import { notFound, Refusal } from "../refusal";
import { type ResourceType, words } from "../resource-type";
import type { Place } from "../tenant";
import { EHPC_APPLICATIONS, EHPC_SYSTEMS, IMAGES, KEY_PAIRS } from "./images";
import { validateLaunch } from "./market";
import { FILE_SYSTEM, MOUNT_TARGET, requireSameVpc, SECURITY_GROUP, VPC, VSWITCH } from "./network";

export const EHPC_CLUSTER = "alicloud:ehpc/cluster:Cluster";

/** The provider sends these inputs only when it creates the cluster. */
const CREATE_ONLY = words`autoRenew autoRenewPeriod clusterVersion computeEnableHt computeSpotPriceLimit
  computeSpotStrategy domain ehpcVersion inputFileUrl isComputeEss jobQueue period periodUnit plugin
  ramNodeTypes ramRoleName releaseInstance remoteVisEnable resourceGroupId securityGroupName
  systemDiskLevel systemDiskSize systemDiskType volumeMountOption withoutAgent withoutElasticIp`;

export function validateLogin(keyPairName: Json | undefined, password: Json | undefined): void {
  if (!keyPairName && !password) throw new Refusal("MissingParameter", "Give a password or a key pair.");
  if (keyPairName && !KEY_PAIRS.includes(String(keyPairName)))
    notFound("InvalidKeyPairName.NotFound", `key pair ${keyPairName}`);
  const kinds = [/[a-z]/, /[A-Z]/, /[0-9]/, /[\W_]/].filter((kind) => kind.test(String(password))).length;
  if (password && (kinds < 3 || !/^[!-~]{8,30}$/.test(String(password)))) {
    throw new Refusal("InvalidPassword.Malformed", "The password is not valid.");
  }
}

export function validateImage(imageId: Json | undefined): void {
  if (imageId && !IMAGES.some(({ id }) => id === imageId))
    notFound("InvalidImageId.NotFound", `image ${imageId}`);
}

export function validateMount(
  place: Place,
  vpcId: Json | undefined,
  fileSystemId: Json | undefined,
  domain: Json | undefined,
): void {
  const [target] = place.all(MOUNT_TARGET, { fileSystemId, mountTargetDomain: domain });
  if (!target)
    throw new Refusal("InvalidMountTarget.NotFound", `${fileSystemId} has no mount target ${domain}.`, 404);
  requireSameVpc(vpcId, target);
}

function validateCluster(inputs: JsonObject, place: Place): void {
  const vswitch = place.find(VSWITCH, inputs.vswitchId);
  const zone = String(vswitch?.properties.zoneId);
  if (inputs.zoneId !== zone) throw new Refusal("InvalidParams", "The vSwitch is in another zone.");
  requireSameVpc(inputs.vpcId, vswitch, place.find(SECURITY_GROUP, inputs.securityGroupId));
  validateLogin(inputs.keyPairName, inputs.password);
  for (const volume of [inputs, ...objectsIn(inputs.additionalVolumes)]) {
    validateMount(place, inputs.vpcId, volume.volumeId, volume.volumeMountpoint);
  }
  if (!EHPC_SYSTEMS[String(inputs.osTag)]?.includes(String(inputs.schedulerType ?? "pbs"))) {
    throw new Refusal("InvalidParams", `${inputs.osTag} does not offer ${inputs.schedulerType}.`);
  }
  for (const { tag } of objectsIn(inputs.applications)) {
    if (!EHPC_APPLICATIONS.some(({ Tag }) => Tag === tag))
      throw new Refusal("InvalidParams", `No application is tagged ${tag}.`);
  }
  if (inputs.ecsChargeType === "PrePaid" && (inputs.computeSpotStrategy ?? "NoSpot") !== "NoSpot") {
    throw new Refusal("InvalidParams", "Subscription nodes cannot be spot instances.");
  }
  const disk = inputs.systemDiskType ?? "cloud_ssd";
  validateLaunch(place, { type: inputs.managerInstanceType, zone, disk });
  validateLaunch(place, { type: inputs.loginInstanceType, zone, disk });
  const spotLimit = inputs.computeSpotPriceLimit;
  validateLaunch(place, { type: inputs.computeInstanceType, zone, disk, spotLimit });
}

export const EHPC_TYPES: Record<string, ResourceType> = {
  [EHPC_CLUSTER]: {
    idPrefix: "ehpc-",
    seconds: 6,
    needsOneOf: ["keyPairName", "password"],
    launches: true,
    replaces: words`accountType clientVersion computeCount computeInstanceType
      deployMode ecsChargeType haEnable keyPairName loginCount loginInstanceType managerCount
      managerInstanceType osTag password remoteDirectory sccClusterId schedulerType
      securityGroupId volumeId volumeMountpoint volumeProtocol volumeType vpcId vswitchId zoneId`,
    // In these lists, only another number of rows replaces the cluster. An edited row plans an update.
    ignores: [...CREATE_ONLY, "additionalVolumes", "applications", "postInstallScripts"],
    unread: [...CREATE_ONLY, "additionalVolumes", "password", "zoneId"],
    sticky: words`accountType applications clientVersion clusterVersion deployMode description ecsChargeType
      ehpcVersion haEnable imageId imageOwnerAlias managerCount remoteDirectory sccClusterId schedulerType`,
    newNodes: ["imageId", "imageOwnerAlias"],
    secrets: ["password"],
    role: () => "AliyunServiceRoleForEHPC",
    cloudLimits: { periodUnit: z.enum(["Year", "Month", "Hour"]) },
    reads: ({ properties }) =>
      properties.deployMode === "Tiny" ? { loginCount: 0, loginInstanceType: "" } : {},
    limits: {
      accountType: z.enum(["nis", "ldap"]),
      additionalVolumes: z.array(z.unknown()).max(10),
      applications: z.array(z.unknown()).max(100),
      clusterName: z.string().min(2).max(64),
      computeCount: z.int().min(1).max(99),
      computeSpotStrategy: z.enum(["NoSpot", "SpotWithPriceLimit", "SpotAsPriceGo"]),
      deployMode: z.enum(["Standard", "Simple", "Tiny"]),
      description: z
        .string()
        .min(2)
        .max(256)
        .regex(/^(?!https?:\/\/)/),
      ecsChargeType: z.enum(["PostPaid", "PrePaid"]),
      imageOwnerAlias: z.enum(["marketplace", "others", "self", "system"]),
      loginCount: z.literal(1),
      managerCount: z.literal([1, 2]),
      period: z.int().min(1).max(9),
      periodUnit: z.enum(["Year", "Month", "Hour", "Week"]),
      postInstallScripts: z.array(z.unknown()).max(16),
      ramNodeTypes: z.array(z.string()).max(3),
      schedulerType: z.enum(["pbs", "slurm", "opengridscheduler", "deadline"]),
      systemDiskLevel: z.enum(["PL0", "PL1", "PL2", "PL3"]),
      systemDiskSize: z.int().min(40).max(500),
      systemDiskType: z.enum(["cloud_efficiency", "cloud_ssd", "cloud_essd", "cloud"]),
      volumeProtocol: z.enum(["nfs", "smb"]),
    },
    references: { vpcId: VPC, vswitchId: VSWITCH, securityGroupId: SECURITY_GROUP, volumeId: FILE_SYSTEM },
    validate(inputs, place, previous) {
      validateImage(inputs.imageId);
      if (!previous) validateCluster(inputs, place);
    },
    outputs: () => ({ status: "running", haEnable: false, clientVersion: "1.0.80", remoteDirectory: "/" }),
  },
};
