import { mapValues, omit, pick } from "es-toolkit";
import { stringify } from "safe-stable-stringify";
import * as z from "zod";
import {
  isObject,
  type Json,
  type JsonObject,
  listOrEmpty,
  objectOrEmpty,
  objectsIn,
  parseJson,
} from "@/lib/platform/json";
import { refuseIf } from "../refusal";
import { type ResourceType, words } from "../resource-type";
import type { Place, Resource } from "../tenant";
import { validateImage, validateLogin } from "./ehpc";
import { validateLaunch, instanceType, stockOf } from "./market";
import { overlaps, isInside, requireSameVpc, SECURITY_GROUP, VPC, VSWITCH } from "./network";

export const MANAGED = "alicloud:cs/managedKubernetes:ManagedKubernetes";
export const ADDON = "alicloud:cs/kubernetesAddon:KubernetesAddon";
export const DEDICATED = "alicloud:cs/kubernetes:Kubernetes";
export const NODE_POOL = "alicloud:cs/nodePool:NodePool";
export const VERSIONS = ["1.34.1-aliyun.1", "1.33.3-aliyun.1", "1.32.7-aliyun.1"];

/** ACK no longer creates these versions, but an upgrade steps through them. ACK never had 1.29. */
const OLDER_VERSIONS = ["1.31.9-aliyun.1", "1.30.7-aliyun.1", "1.28.15-aliyun.1"];

export function upgradesFrom(version: unknown): string[] {
  const all = [...VERSIONS, ...OLDER_VERSIONS];
  return all.filter((_one, index) => all[index + 1] === version);
}

export const CERTIFICATE = {
  clusterCert: "sandbox-ca",
  clientCert: "sandbox-admin-cert",
  clientKey: "sandbox-admin-key",
};

export function findCluster(place: Place, id: unknown): Resource | undefined {
  return place.find(MANAGED, id) ?? place.find(DEDICATED, id);
}

function switchesOf(place: Place, ids: Json | undefined): Resource[] {
  return listOrEmpty(ids).flatMap((id) => place.find(VSWITCH, id) ?? []);
}

function clusterOutputs(_id: string, { vswitchIds, masterVswitchIds }: JsonObject, place: Place): JsonObject {
  return {
    vpcId: switchesOf(place, vswitchIds ?? masterVswitchIds)[0]?.properties.vpcId,
    version: VERSIONS[0],
    certificateAuthority: CERTIFICATE,
  };
}

function validateCluster(inputs: JsonObject, place: Place, previous?: Resource): void {
  const { podCidr, serviceCidr, version, addons } = inputs;
  const nodes = switchesOf(place, inputs.vswitchIds ?? inputs.masterVswitchIds);
  const pods = switchesOf(place, inputs.podVswitchIds);
  const vpcId = nodes[0]?.properties.vpcId;
  requireSameVpc(vpcId, ...nodes, ...pods, place.find(SECURITY_GROUP, inputs.securityGroupId));
  const reachable = previous ? upgradesFrom(previous.properties.version) : VERSIONS;
  refuseIf(
    version && version !== previous?.properties.version && !reachable.includes(String(version)),
    "InvalidKubernetesVersion",
    `${version} is not offered.`,
  );
  if (previous?.properties.enableRrsa && !inputs.enableRrsa)
    throw new Error("It is not supported to disable RRSA.");
  if (previous) return;
  const terway = objectsIn(addons).some(({ name }) => name === "terway-eniip");
  const ranges = [place.find(VPC, vpcId)?.properties.cidrBlock, serviceCidr, ...(podCidr ? [podCidr] : [])];
  refuseIf(
    ranges.some((range, index) => ranges.slice(0, index).some((other) => overlaps(range, other))),
    "InvalidCidrBlock.Overlapped",
    "The VPC, pod and service ranges overlap.",
  );
  refuseIf(!terway && !podCidr, "MissingParameter", "Flannel needs a pod range.");
  refuseIf(
    terway && nodes.some((node) => !pods.some((pod) => pod.properties.zoneId === node.properties.zoneId)),
    "InvalidPodVswitchIds",
    "Each node zone needs a pod vSwitch.",
  );
}

function validatePool(inputs: JsonObject, place: Place, previous?: Resource): void {
  const { instanceTypes, instancePatterns, spotPriceLimits, spotStrategy = "NoSpot" } = inputs;
  const scaling = objectOrEmpty(inputs.scalingConfig);
  const switches = switchesOf(place, inputs.vswitchIds);
  const formerType = objectOrEmpty(previous?.properties.scalingConfig).type;
  requireSameVpc(
    findCluster(place, inputs.clusterId)?.properties.vpcId,
    ...switches,
    ...listOrEmpty(inputs.securityGroupIds).map((id) => place.find(SECURITY_GROUP, id)),
  );
  refuseIf(
    !instanceTypes && !instancePatterns && inputs.type !== "lingjun",
    "MissingParameter",
    "Give instance types or patterns.",
  );
  refuseIf(
    scaling.enable && inputs.desiredSize !== undefined,
    "InvalidParameter",
    "The autoscaler owns the size of this pool.",
  );
  refuseIf(
    Number(scaling.minSize) > Number(scaling.maxSize),
    "InvalidParameter",
    "min_instances is above max_instances.",
  );
  refuseIf(
    formerType && scaling.type && scaling.type !== formerType,
    "InvalidParameter",
    "The autoscaling type cannot change.",
  );
  const upgrade = objectOrEmpty(inputs.upgradePolicy);
  for (const [name, own] of Object.entries({
    imageId: "imageId",
    runtime: "runtimeName",
    runtimeVersion: "runtimeVersion",
  }))
    if (upgrade[name] && upgrade[name] !== (inputs[own] ?? previous?.properties[own]))
      throw new Error(`${own} is not equal to upgradePolicy.${name}`);
  refuseIf(
    inputs.socEnabled && inputs.securityHardeningOs,
    "InvalidParameter",
    "Choose one kind of hardening.",
  );
  refuseIf(
    inputs.instanceChargeType === "PrePaid" && (spotStrategy !== "NoSpot" || scaling.enable),
    "InvalidParameter",
    "Subscription nodes are neither spot nor autoscaled.",
  );
  refuseIf(
    spotStrategy === "SpotWithPriceLimit" &&
      listOrEmpty(instanceTypes).some(
        (type) => !objectsIn(spotPriceLimits).some((limit) => limit.instanceType === type),
      ),
    "MissingParameter",
    "Each type needs a price limit.",
  );
  if (previous) return;
  refuseIf(
    inputs.imageType === "ContainerOS" && Boolean(inputs.password || inputs.kmsEncryptedPassword),
    "InvalidParameter",
    "ContainerOS takes only a key pair.",
  );
  if (inputs.keyName || inputs.password) validateLogin(inputs.keyName, inputs.password);
  validateImage(inputs.imageId);
  for (const type of listOrEmpty(instanceTypes).map(instanceType)) {
    refuseIf(
      !switches.some(({ properties }) => stockOf(type, String(properties.zoneId))),
      "OperationDenied.NoStock",
      `No chosen zone sells ${type.id}.`,
    );
  }
}

const LOGINS = ["password", "keyName", "kmsEncryptedPassword"];
const PASSWORDS = ["password", "kmsEncryptedPassword"];
const MASTER_SETTINGS = words`masterVswitchIds masterInstanceTypes masterDiskSize masterDiskCategory masterDiskPerformanceLevel
  masterDiskSnapshotPolicyId masterInstanceChargeType`;
const NETWORK_SETTINGS = words`podCidr serviceCidr nodeCidrMask proxyMode clusterDomain serviceAccountIssuer apiAudiences`;
const AT_CREATION = words`addons podVswitchIds newNatGateway slbInternetEnabled`;
const NEVER_READ = words`skipSetCertificateAuthority addons serviceAccountIssuer apiAudiences isEnterpriseSecurityGroup retainResources deleteOptions`;

const PrivateRange = z
  .string()
  .refine(
    (range) => ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"].some((outer) => isInside(range, outer)),
    "The range must be private.",
  );

const Tags = z.record(z.string().regex(/^(?!aliyun|acs:|https?:\/\/)/), z.string());

const cluster = {
  idPrefix: "c",
  seconds: 6,
  launches: true,
  unique: ["name"],
  references: {
    vswitchIds: VSWITCH,
    masterVswitchIds: VSWITCH,
    podVswitchIds: VSWITCH,
    securityGroupId: SECURITY_GROUP,
  },
  outputs: clusterOutputs,
  role: () => "AliyunCSDefaultRole",
  expects: ["certificateAuthority"],
  cloudLimits: { serviceCidr: PrivateRange, podCidr: PrivateRange, tags: Tags },
  // Told to skip the certificate, the provider still reports the map, with blank members.
  reads: ({ properties }, _place, state) =>
    properties.certificateAuthority && state.skipSetCertificateAuthority
      ? { certificateAuthority: mapValues(CERTIFICATE, () => "") }
      : {},
} satisfies Partial<ResourceType>;
const clusterLimits = {
  name: z.string().min(1).max(63),
  nodeCidrMask: z.int().min(24).max(28),
  proxyMode: z.enum(["iptables", "ipvs", "nftables"]),
};
const count = (max: number): z.ZodType =>
  z
    .string()
    .regex(/^\d+$/)
    .refine((value) => Number(value) <= max);

export const KUBERNETES_TYPES: Record<string, ResourceType> = {
  [MANAGED]: {
    ...cluster,
    replaces: [...NETWORK_SETTINGS, "profile", "ipStack", "autoMode"],
    ignores: [...AT_CREATION, "isEnterpriseSecurityGroup"],
    unread: [
      ...NEVER_READ,
      ...AT_CREATION,
      ...words`controlPlaneLogTtl controlPlaneLogProject controlPlaneLogComponents auditLogConfig upgradePolicy`,
    ],
    sticky: words`name profile version ipStack deletionProtection disableEncryption securityGroupId isEnterpriseSecurityGroup resourceGroupId
      clusterSpec maintenanceWindow operationPolicy controlPlaneLogTtl controlPlaneLogProject auditLogConfig controlPlaneEndpointsConfig`,
    suppresses: ({ disableEncryption }) => (disableEncryption ? ["encryptionProviderKey"] : []),
    keeps: ["timezone", "controlPlaneLogComponents"],
    outputs: (...made) => ({ ...clusterOutputs(...made), timezone: "Asia/Shanghai" }),
    // The provider migrates only a Basic cluster, so a Pro cluster keeps its edition.
    sends: (_inputs, previous) =>
      String(previous?.properties.clusterSpec).includes("pro")
        ? { clusterSpec: previous?.properties.clusterSpec }
        : {},
    limits: { ...clusterLimits, vswitchIds: z.array(z.string()).min(1).max(5) },
    conflicts: [["securityGroupId", "isEnterpriseSecurityGroup"]],
    validate: validateCluster,
  },
  [DEDICATED]: {
    ...cluster,
    replaces: [
      ...NETWORK_SETTINGS,
      ...MASTER_SETTINGS,
      ...words`keyName imageId installCloudMonitor timezone osType platform customSan securityGroupId isEnterpriseSecurityGroup nodeNameMode`,
    ],
    suppresses: () => words`masterPeriodUnit masterPeriod masterAutoRenew masterAutoRenewPeriod`,
    ignores: [...AT_CREATION, ...PASSWORDS, ...words`kmsEncryptionContext enableSsh runtime rdsInstances`],
    unread: [...NEVER_READ, ...PASSWORDS, ...words`kmsEncryptionContext platform runtime rdsInstances`],
    sticky: words`name version imageId platform securityGroupId isEnterpriseSecurityGroup nodeNameMode resourceGroupId`,
    secrets: PASSWORDS,
    limits: {
      nodeNameMode: z.string().regex(/^customized,[^,]+,\d+,/),
      ...clusterLimits,
      masterDiskSize: z.int().min(40).max(500),
      masterInstanceTypes: z.array(z.string()).refine(({ length }) => length === 3 || length === 5),
    },
    conflicts: [LOGINS, ["securityGroupId", "isEnterpriseSecurityGroup"]],
    validate(inputs, place, previous) {
      validateCluster(inputs, place, previous);
      if (previous) return;
      if (!inputs.kmsEncryptedPassword) validateLogin(inputs.keyName, inputs.password);
      const switches = switchesOf(place, inputs.masterVswitchIds);
      const types = listOrEmpty(inputs.masterInstanceTypes);
      refuseIf(types.length !== switches.length, "InvalidParameter", "Give one vSwitch for each master.");
      types.forEach((type, index) =>
        validateLaunch(place, {
          type,
          zone: String(switches[index]?.properties.zoneId),
          disk: inputs.masterDiskCategory,
        }),
      );
    },
  },
  [NODE_POOL]: {
    idPrefix: "np",
    parent: "clusterId",
    seconds: 4,
    launches: true,
    replaces: words`autoMode clusterId deploymentSetId instanceMetadataOptions loginAsNonRoot nodeNameMode ramRoleName securityGroupIds
      securityHardeningOs socEnabled teeConfig type`,
    ignores: ["efloNodeGroup"],
    suppresses: ({ instances }) => (instances ? ["scalingPolicy"] : []),
    unread: [
      ...PASSWORDS,
      ...words`efloNodeGroup forceDelete rollingPolicy updateNodes upgradePolicy instances keepInstanceName formatDisk kmsEncryptionContext`,
    ],
    sticky: words`autoMode cpuPolicy imageId imageType instanceChargeType instanceMetadataOptions management multiAzPolicy nodeNameMode
      ramRoleName resourceGroupId runtimeName runtimeVersion scalingConfig scalingPolicy securityGroupIds spotStrategy
      systemDiskCategories systemDiskCategory teeConfig type keepInstanceName formatDisk`,
    keeps: words`keyName internetChargeType onDemandBaseCapacity onDemandPercentageAboveBaseCapacity systemDiskKmsKey
      systemDiskSnapshotPolicyId systemDiskPerformanceLevel systemDiskEncryptAlgorithm privatePoolOptions kubeletConfiguration`,
    newNodes: [
      ...LOGINS,
      ...words`kmsEncryptionContext tags vswitchIds instanceChargeType period autoRenew autoRenewPeriod spotStrategy instanceTypes
        spotPriceLimits instancePatterns multiAzPolicy onDemandBaseCapacity onDemandPercentageAboveBaseCapacity spotInstancePools
        compensateWithOnDemand spotInstanceRemedy privatePoolOptions resourcePoolOptions dataDisks systemDiskCategory systemDiskSize
        systemDiskCategories systemDiskPerformanceLevel systemDiskProvisionedIops systemDiskBurstingEnabled systemDiskEncrypted
        systemDiskKmsKey systemDiskEncryptAlgorithm systemDiskSnapshotPolicyId labels taints unschedulable cpuPolicy runtimeName
        runtimeVersion imageType imageId userData preUserData internetMaxBandwidthOut internetChargeType installCloudMonitor
        keepInstanceName formatDisk`,
    ],
    restarts: ["upgradePolicy"],
    role: ({ scalingConfig }) =>
      objectOrEmpty(scalingConfig).enable ? "AliyunCSManagedAutoScalerRole" : "AliyunOOSLifecycleHook4CSRole",
    secrets: PASSWORDS,
    unique: ["clusterId", "nodePoolName"],
    limits: {
      instanceTypes: z.array(z.string()).min(1).max(10),
      desiredSize: count(2000),
      onDemandBaseCapacity: count(1000),
      onDemandPercentageAboveBaseCapacity: count(100),
      systemDiskSize: z.int().min(20).max(2048),
      period: z.literal([1, 2, 3, 6, 12]),
      userData: z.base64(),
      preUserData: z.base64(),
    },
    conflicts: [LOGINS, ["instances", "desiredSize"], ["instances", "scalingConfig"]],
    references: { clusterId: [MANAGED, DEDICATED], vswitchIds: VSWITCH, securityGroupIds: SECURITY_GROUP },
    cloudLimits: { tags: Tags },
    sends: ({ kubeletConfiguration: kubelet, scalingConfig }, previous) => ({
      scalingConfig: scalingConfig && {
        ...pick(objectOrEmpty(previous?.properties.scalingConfig), ["eipBandwidth", "eipInternetChargeType"]),
        ...objectOrEmpty(scalingConfig),
      },
      kubeletConfiguration: kubelet && omit(objectOrEmpty(kubelet), ["serverTlsBootstrap"]),
    }),
    validate: validatePool,
    outputs: (id) => ({ nodePoolId: id.split(":")[1], runtimeName: "containerd" }),
  },
  [ADDON]: {
    idPrefix: "",
    parent: "clusterId",
    idOf: ({ name }) => String(name),
    seconds: 1,
    replaces: ["clusterId", "name"],
    sticky: ["version", "config"],
    unread: ["cleanupCloudResources"],
    neverDeleted: true,
    cloudLimits: { config: z.string().refine((text) => isObject(parseJson(text))) },
    // The provider parses the configuration and writes it again.
    reads: ({ properties: { config } }) => ({ config: config && stringify(JSON.parse(String(config))) }),
    references: { clusterId: [MANAGED, DEDICATED] },
  },
};

/** A pool that names no image gets the newest of its kind. */
export function imageOf({ imageId, imageType = "AliyunLinux3" }: JsonObject): string {
  return String(imageId ?? `${imageType}_x64_20G_alibase.vhd`).toLowerCase();
}
