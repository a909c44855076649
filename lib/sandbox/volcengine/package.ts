import * as z from "zod";
import { shapes } from "@/lib/clouds/volcengine/shapes.generated";
import { type JsonObject, listOrEmpty, objectsIn } from "@/lib/platform/json";
import { validateLogin } from "../alibaba/ehpc";
import { hostIn, isInside, overlapsSibling, publicAddress, requireSameVpc } from "../alibaba/network";
import { spotPrice } from "../fleet/spot-market";
import { noise } from "../noise";
import { Refusal, refuseIf } from "../refusal";
import { type SandboxProvider, type ResourceType, words } from "../resource-type";
import type { Place, Resource } from "../tenant";
import {
  ADDRESS,
  ASSOCIATE,
  ATTACH,
  enterRegion,
  IMAGES,
  INSTANCE,
  instanceType,
  isSoldOut,
  SECURITY_GROUP,
  SUBNET,
  VOLUME,
  VPC,
  zonesOf,
} from "./market";

function invalidIf(condition: unknown, message: string): void {
  refuseIf(condition, "InvalidParameter", message);
}

function validateInstance(inputs: JsonObject, place: Place, previous?: Resource): void {
  const { spotStrategy = "NoSpot", systemVolumeSize, keepImageCredential, keyPairName, password } = inputs;
  const subnet = place.find(SUBNET, inputs.subnetId)?.properties ?? {};
  const image = IMAGES.find(({ ImageId }) => ImageId === inputs.imageId);
  const [minSize, maxSize] = inputs.systemVolumeType === "PTSSD" ? [10, 500] : [20, 2048];
  const groups = [inputs, ...objectsIn(inputs.secondaryNetworkInterfaces)].flatMap(({ securityGroupIds }) =>
    listOrEmpty(securityGroupIds),
  );
  requireSameVpc(subnet.vpcId, ...groups.map((id) => place.find(SECURITY_GROUP, id)));
  invalidIf(
    Number(systemVolumeSize) < Math.max(minSize, image?.Size ?? 0) || Number(systemVolumeSize) > maxSize,
    "The system volume's size does not fit its type or image.",
  );
  invalidIf(
    Number(systemVolumeSize) < Number(previous?.properties.systemVolumeSize),
    "A volume cannot shrink.",
  );
  invalidIf(
    inputs.instanceChargeType === "PrePaid" && spotStrategy !== "NoSpot",
    "A subscription cannot be a spot instance.",
  );
  if (
    inputs.instanceChargeType === previous?.properties.instanceChargeType &&
    Number(inputs.period) < Number(previous?.properties.period)
  )
    throw new Error("period must set and more than 0");
  if (previous) return;
  refuseIf(!image, "InvalidImage.NotFound", "The image does not exist.");
  invalidIf(inputs.zoneId !== subnet.zoneId, "The subnet is in another zone.");
  invalidIf(
    inputs.primaryIpAddress && !isInside(`${inputs.primaryIpAddress}/32`, subnet.cidrBlock),
    "The address lies outside the subnet.",
  );
  invalidIf(
    (inputs.ipv6AddressCount ?? inputs.ipv6Addresses) && !subnet.enableIpv6,
    "The subnet has no IPv6 range.",
  );
  invalidIf(
    keepImageCredential && (keyPairName || password || image?.Visibility === "public"),
    "Only an own image keeps its credentials, and takes no others.",
  );
  if (!keepImageCredential) validateLogin(keyPairName, password);
  const type = instanceType(inputs.instanceType);
  refuseIf(isSoldOut(type, inputs.zoneId), "InsufficientStock", "The type is sold out in this zone.");
  refuseIf(
    Number(inputs.spotPriceLimit) < spotPrice(place.tenant, type, String(inputs.zoneId)),
    "InvalidSpotPriceLimit.TooLow",
    "The limit is below the market price.",
  );
}

/** The provider reads every attached data volume as an inline one, and never reads an inline address. */
function readInstance({ id, properties }: Resource, place: Place): JsonObject {
  const attached = place
    .all(ATTACH, { instanceId: id })
    .map((attachment) => place.find(VOLUME, attachment.properties.volumeId)?.properties ?? {})
    .map(({ volumeType, size }) => ({ volumeType, size, deleteWithInstance: false }));
  return { dataVolumes: [...listOrEmpty(properties.dataVolumes), ...attached], eipAddress: null };
}

/** The provider fails to read any resource that is gone, except an instance. */
function readFails(cause: (id: string) => string): ResourceType["whenGone"] {
  return { read: (id) => new Error(`error on  reading  resource "${id}", ${cause(id)}`) };
}

const types: Record<string, ResourceType> = {
  [VPC]: {
    whenGone: readFails((id) => `Vpc ${id} not exist `),
    idPrefix: "vpc-",
    seconds: 1,
    replaces: ["cidrBlock"],
    sticky: words`vpcName enableIpv6 ipv6CidrBlock projectName`,
  },
  [SUBNET]: {
    whenGone: readFails((id) => `Subnet ${id} not exist `),
    idPrefix: "subnet-",
    seconds: 1,
    replaces: ["cidrBlock", "vpcId", "zoneId"],
    sticky: words`subnetName enableIpv6 ipv6CidrBlock`,
    references: { vpcId: VPC },
    validate({ cidrBlock, vpcId, zoneId, enableIpv6 }, place, previous) {
      const vpc = place.find(VPC, vpcId)?.properties;
      invalidIf(!zonesOf(place.region).includes(String(zoneId)), "The zone does not exist.");
      invalidIf(!isInside(cidrBlock, vpc?.cidrBlock), "The range lies outside the VPC.");
      invalidIf(enableIpv6 && !vpc?.enableIpv6, "The VPC has no IPv6 range.");
      invalidIf(
        overlapsSibling(place.all(SUBNET, { vpcId }), cidrBlock, previous),
        "The range overlaps another subnet.",
      );
    },
  },
  [SECURITY_GROUP]: {
    whenGone: readFails((id) => `SecurityGroup ${id} not exist `),
    idPrefix: "sg-",
    seconds: 0.6,
    replaces: ["vpcId", "type"],
    sticky: ["securityGroupName", "projectName"],
    references: { vpcId: VPC },
  },
  "volcengine:vpc/securityGroupRule:SecurityGroupRule": {
    whenGone: readFails((id) => `SecurityGroupRule ${id} not exist `),
    idPrefix: "",
    idOf: ({ securityGroupId, protocol, portStart, portEnd, cidrIp, direction }) =>
      `${securityGroupId}:${protocol}:${portStart}:${portEnd}:${cidrIp}::${direction}:accept:1`,
    seconds: 0.3,
    replaces: words`direction protocol securityGroupId portStart portEnd cidrIp sourceGroupId policy priority`,
    references: { securityGroupId: SECURITY_GROUP },
  },
  [ADDRESS]: {
    whenGone: readFails((id) => `eip address ${id} not exist `),
    idPrefix: "eip-",
    seconds: 0.6,
    replaces: ["isp", "securityProtectionTypes"],
    sticky: words`bandwidth isp name projectName`,
    limits: {
      billingType: z.enum(["PrePaid", "PostPaidByBandwidth", "PostPaidByTraffic"]),
      period: z.literal([1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 36]),
    },
    outputs: (id) => ({ eipAddress: publicAddress(id) }),
  },
  [ASSOCIATE]: {
    whenGone: readFails(() => "instance id not exist"),
    idPrefix: "",
    idOf: ({ allocationId, instanceId }) => `${allocationId}:${instanceId}`,
    seconds: 0.6,
    replaces: words`allocationId instanceId instanceType privateIpAddress`,
    unique: ["allocationId"],
    references: { allocationId: ADDRESS, instanceId: INSTANCE },
  },
  [VOLUME]: {
    whenGone: readFails((id) => `volume ${id} not exist `),
    idPrefix: "vol-",
    seconds: 1,
    replaces: words`zoneId kind instanceId snapshotId`,
    sticky: ["projectName", "deleteWithInstance"],
    validate: ({ size }, _place, previous) =>
      invalidIf(Number(size) < Number(previous?.properties.size), "A volume cannot shrink."),
  },
  [ATTACH]: {
    whenGone: readFails((id) => `volume ${id.split(":")[0]} does not associate instances`),
    idPrefix: "",
    idOf: ({ volumeId, instanceId }) => `${volumeId}:${instanceId}`,
    seconds: 0.6,
    replaces: ["volumeId", "instanceId"],
    unique: ["volumeId"],
    references: { volumeId: VOLUME, instanceId: INSTANCE },
    validate: ({ volumeId, instanceId }, place) =>
      invalidIf(
        place.find(VOLUME, volumeId)?.properties.zoneId !==
          place.find(INSTANCE, instanceId)?.properties.zoneId,
        "The volume is in another zone.",
      ),
  },
  [INSTANCE]: {
    idPrefix: "i-",
    seconds: 3,
    launches: true,
    replaces: words`zoneId hostName spotStrategy spotPriceLimit securityEnhancementStrategy hpcClusterId subnetId primaryIpAddress eipId
      eipAddress systemVolumeType ipv6AddressCount ipv6Addresses cpuOptions dataVolumes secondaryNetworkInterfaces`,
    suppresses: ({ instanceType }) => [
      ...words`keyPairName keepImageCredential autoRenew autoRenewPeriod installRunCommandAgent`,
      ...(String(instanceType).includes("ebm") ? [] : ["cpuOptions"]),
    ],
    restarts: words`instanceType password deploymentSetId`,
    buys: ["period"],
    reads: readInstance,
    wipes: ["imageId"],
    unread: words`password keepImageCredential autoRenew autoRenewPeriod eipAddress securityEnhancementStrategy installRunCommandAgent`,
    sticky: words`zoneId instanceName description hostName instanceChargeType spotStrategy userData primaryIpAddress ipv6AddressCount
      ipv6Addresses cpuOptions dataVolumes secondaryNetworkInterfaces projectName`,
    secrets: ["password"],
    unique: ["subnetId", "primaryIpAddress"],
    conflicts: [
      ["ipv6AddressCount", "ipv6Addresses"],
      ["eipId", "eipAddress"],
    ],
    limits: {
      securityGroupIds: z.array(z.string()).min(1).max(5),
      dataVolumes: z.array(z.unknown()).max(15),
      ipv6AddressCount: z.int().min(1).max(10),
      userData: z.base64(),
    },
    references: {
      subnetId: SUBNET,
      securityGroupIds: SECURITY_GROUP,
      "secondaryNetworkInterfaces.subnetId": SUBNET,
    },
    validate: validateInstance,
    outputs(id, { subnetId }, place) {
      const subnet = place.find(SUBNET, subnetId);
      return {
        vpcId: subnet?.properties.vpcId,
        status: "RUNNING",
        cpuOptions: { threadsPerCore: 2 },
        volumeIds: [id.replace("i-", "vol-")],
        primaryIpAddress: hostIn(subnet, 2 + Math.floor(noise(id) * 250)),
      };
    },
  },
};

export const volcengine: SandboxProvider = {
  types,
  shapes,
  place: (config, tenant) => enterRegion(tenant, String(config.region)),
  refusals: {
    outOfStock: () => new Refusal("InsufficientStock", "The requested resource is sold out.", 409),
    denied: () => new Refusal("AccessDenied", "The user is not authorized to perform this action.", 403),
    throttled: () => new Refusal("FlowLimitExceeded", "The request was denied by flow control.", 429),
  },
  describe: ({ code, message, status, requestId }, _type, operation) =>
    `error on ${operation.toLowerCase()}, ${code}: ${message}\n\tstatus code: ${status}, request id: ${requestId}`,
  describeHalfMade: (id) =>
    `error on creating ecs instance "${id}", Ecs Instance  status  error, status:ERROR`,
};
