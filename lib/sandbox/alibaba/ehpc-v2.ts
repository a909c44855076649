import { isEqual, omitBy } from "es-toolkit";
import * as z from "zod";
import { type JsonObject, listOrEmpty, objectOrEmpty, objectsIn } from "@/lib/platform/json";
import { notFound, refuseIf } from "../refusal";
import { type ResourceType, words } from "../resource-type";
import type { Place, Resource } from "../tenant";
import { validateImage, validateLogin, validateMount } from "./ehpc";
import { EHPC_PACKAGES, IMAGES } from "./images";
import { validateLaunch, UNPROTECTED_SHARE } from "./market";
import { FILE_SYSTEM, requireSameVpc, SECURITY_GROUP, VPC, VSWITCH } from "./network";

export const EHPC_CLUSTER_V2 = "alicloud:ehpc/clusterV2:ClusterV2";
export const EHPC_QUEUE = "alicloud:ehpc/queue:Queue";

const LoginResources = z.object({
  EipResource: z.object({ AutoCreate: z.boolean() }),
  EcsResources: z.tuple([z.object({ InstanceType: z.string(), ImageId: z.string() })]),
});

export function loginNodeOf({ addons }: JsonObject): z.infer<typeof LoginResources> | undefined {
  const addon = objectsIn(addons).find(({ name }) => name === "Login");
  return addon && LoginResources.parse(JSON.parse(String(addon.resourcesSpec)));
}

/**
 * Converts a node's price limit to the market price, which is for an instance with a protected hour. The
 * provider sends a protection of 0 hours if none is given.
 */
export function spotLimitOf({ spotPriceLimit, duration }: JsonObject): number | undefined {
  return Number(spotPriceLimit) / (duration ? 1 : UNPROTECTED_SHARE) || undefined;
}

const SCALING_ZEROES = {
  maxCount: 0,
  maxCoreCount: 0,
  growInterval: 0,
  idleInterval: 0,
  enableScaleOut: false,
  enableScaleIn: false,
};
const SENT_AFTER_CREATION = words`growInterval idleInterval enableScaleOut enableScaleIn monitorSpec schedulerSpec`;

const Node = z.looseObject({ periodUnit: z.enum(["Week", "Month"]).optional() });
const Manager = z.looseObject({
  managerNode: Node,
  scheduler: z
    .looseObject({ type: z.string(), version: z.string().optional() })
    .refine(
      ({ type, version }) => type === "SLURM" || version !== "22.05.8",
      "The scheduler has no such version.",
    ),
});
const Package = z
  .object({ name: z.string(), version: z.string() })
  .refine(({ name, version }) => EHPC_PACKAGES[name]?.includes(version), "The package is not offered.");

function validateNode(place: Place, node: JsonObject, zone: unknown): void {
  const { instanceType, imageId, systemDisk, spotStrategy = "NoSpot", instanceChargeType } = node;
  refuseIf(!imageId, "MissingParameter", "A node needs an image.");
  refuseIf(
    instanceChargeType === "PrePaid" && spotStrategy !== "NoSpot",
    "InvalidParams",
    "Subscription nodes cannot be spot instances.",
  );
  validateImage(imageId);
  refuseIf(
    Number(objectOrEmpty(systemDisk).size) < (IMAGES.find(({ id }) => id === imageId)?.size ?? 0),
    "InvalidSystemDiskSize.LessThanImageSize",
    "The system disk is smaller than the image.",
  );
  validateLaunch(place, {
    type: instanceType,
    zone: String(zone),
    disk: objectOrEmpty(systemDisk).category,
    spotLimit: spotLimitOf(node),
  });
}

export function findQueue(place: Place, clusterId: string, name: string): Resource {
  return place.find(EHPC_QUEUE, `${clusterId}:${name}`) ?? notFound("QueueNotFound", "queue");
}

/** A queue's initial nodes stay until the autoscaler or someone else deletes them. */
export function queueSize({ minCount = 0, initialCount = 0, nodesLeft }: JsonObject): number {
  return Math.max(Number(minCount), Number(nodesLeft ?? initialCount));
}

export const EHPC_V2_TYPES: Record<string, ResourceType> = {
  [EHPC_CLUSTER_V2]: {
    idPrefix: "ehpc-",
    seconds: 6,
    launches: true,
    replaces: words`additionalPackages addons clusterCategory clusterCredentials clusterMode clusterVswitchId clusterVpcId
      isEnterpriseSecurityGroup manager queues resourceGroupId securityGroupId sharedStorages`,
    ignores: ["tags"],
    unread: words`additionalPackages addons clusterCredentials clusterDescription isEnterpriseSecurityGroup queues tags`,
    sticky: words`clientVersion clusterCustomConfiguration enableScaleIn enableScaleOut growInterval idleInterval maxCoreCount
      maxCount monitorSpec resourceGroupId schedulerSpec`,
    keeps: ["clusterDescription"],
    newNodes: ["clusterCustomConfiguration"],
    secrets: ["clusterCredentials.password"],
    // The cloud fills in the DNS version, and the provider takes that for a change.
    reads({ properties }) {
      const manager = objectOrEmpty(properties.manager);
      return manager.dns
        ? { manager: { ...manager, dns: { version: "2.31", ...objectOrEmpty(manager.dns) } } }
        : {};
    },
    role: () => "AliyunServiceRoleForEHPC",
    cloudLimits: { manager: Manager, additionalPackages: z.array(Package) },
    sends: (inputs, previous) =>
      !previous && SENT_AFTER_CREATION.some((name) => name in inputs)
        ? omitBy(SCALING_ZEROES, (_zero, name) => name in inputs)
        : {},
    limits: {
      additionalPackages: z.array(z.unknown()).max(10),
      addons: z.array(z.unknown()).max(1),
      maxCount: z.int().max(5000),
      maxCoreCount: z.int().max(100_000),
    },
    references: {
      clusterVpcId: VPC,
      clusterVswitchId: VSWITCH,
      securityGroupId: SECURITY_GROUP,
      "sharedStorages.fileSystemId": FILE_SYSTEM,
    },
    validate(inputs, place, previous) {
      if (previous) return;
      const vswitch = place.find(VSWITCH, inputs.clusterVswitchId);
      const { keyPairName, password } = objectOrEmpty(inputs.clusterCredentials);
      refuseIf(String(password ?? "").length > 20, "InvalidPassword.Malformed", "The password is too long.");
      validateLogin(keyPairName, password);
      requireSameVpc(inputs.clusterVpcId, vswitch, place.find(SECURITY_GROUP, inputs.securityGroupId));
      for (const mount of objectsIn(inputs.sharedStorages))
        validateMount(place, inputs.clusterVpcId, mount.fileSystemId, mount.mountTargetDomain);
      validateNode(
        place,
        objectOrEmpty(objectOrEmpty(inputs.manager).managerNode),
        vswitch?.properties.zoneId,
      );
      for (const { InstanceType, ImageId } of loginNodeOf(inputs)?.EcsResources ?? [])
        validateNode(place, { instanceType: InstanceType, imageId: ImageId }, vswitch?.properties.zoneId);
    },
    outputs: () => ({
      clusterStatus: "running",
      clusterCategory: "Standard",
      clusterMode: "Integrated",
      ehpcVersion: "2.0.0",
      clientVersion: "2.1.0",
      growInterval: 2,
      idleInterval: 6,
    }),
  },
  [EHPC_QUEUE]: {
    idPrefix: "",
    parent: "clusterId",
    idOf: ({ queueName }) => String(queueName),
    seconds: 1.5,
    replaces: ["clusterId", "initialCount", "queueName"],
    sticky: words`computeNodes enableScaleIn enableScaleOut hostnamePrefix hostnameSuffix initialCount interConnect maxCount minCount`,
    newNodes: words`computeNodes vswitchIds interConnect hostnamePrefix hostnameSuffix`,
    unique: ["clusterId", "queueName"],
    cloudLimits: { computeNodes: z.array(Node) },
    validateDelete: ({ properties }) =>
      refuseIf(queueSize(properties) > 0, "InvalidQueue.InUse", "Delete the queue's compute nodes first."),
    limits: {
      queueName: z.string().regex(/^[\p{L}\d.]{1,15}$/u),
      computeNodes: z.array(z.unknown()).max(10),
      vswitchIds: z.array(z.string()).max(5),
      interConnect: z.enum(["vpc", "eRDMA"]),
    },
    references: { clusterId: EHPC_CLUSTER_V2, vswitchIds: VSWITCH },
    validate({ clusterId, minCount, maxCount, computeNodes, vswitchIds }, place, previous) {
      const cluster = place.find(EHPC_CLUSTER_V2, clusterId)?.properties ?? {};
      refuseIf(Number(minCount) > Number(maxCount), "InvalidParams", "MinCount is above MaxCount.");
      requireSameVpc(cluster.clusterVpcId, ...listOrEmpty(vswitchIds).map((id) => place.find(VSWITCH, id)));
      if (isEqual(computeNodes, previous?.properties.computeNodes)) return;
      for (const node of objectsIn(computeNodes))
        validateNode(place, node, place.find(VSWITCH, cluster.clusterVswitchId)?.properties.zoneId);
    },
    outputs: () => ({ interConnect: "vpc" }),
  },
};
