import * as z from "zod";
import { type JsonObject, listOrEmpty, objectOrEmpty, objectsIn } from "@/lib/json";
import { refuseIf } from "../refusal";
import { type ResourceType, words } from "../resource-type";
import type { Place } from "../tenant";
import { admitImage, admitLogin, admitMount } from "./ehpc";
import { admitLaunch } from "./market";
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

function admitNode(
  place: Place,
  {
    instanceType,
    imageId,
    systemDisk,
    spotStrategy = "NoSpot",
    spotPriceLimit,
    instanceChargeType,
  }: JsonObject,
  zone: unknown,
): void {
  refuseIf(!imageId, "MissingParameter", "A node needs an image.");
  refuseIf(
    instanceChargeType === "PrePaid" && spotStrategy !== "NoSpot",
    "InvalidParams",
    "Subscription nodes cannot be spot instances.",
  );
  admitImage(imageId);
  admitLaunch(place, {
    type: instanceType,
    zone: String(zone),
    disk: objectOrEmpty(systemDisk).category,
    spotLimit: spotPriceLimit,
  });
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
    secrets: ["clusterCredentials.password"],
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
    admit(inputs, place, previous) {
      if (previous) return;
      const vswitch = place.find(VSWITCH, inputs.clusterVswitchId);
      const { keyPairName, password } = objectOrEmpty(inputs.clusterCredentials);
      refuseIf(String(password ?? "").length > 20, "InvalidPassword.Malformed", "The password is too long.");
      admitLogin(keyPairName, password);
      requireSameVpc(inputs.clusterVpcId, vswitch, place.find(SECURITY_GROUP, inputs.securityGroupId));
      for (const mount of objectsIn(inputs.sharedStorages))
        admitMount(place, inputs.clusterVpcId, mount.fileSystemId, mount.mountTargetDomain);
      admitNode(place, objectOrEmpty(objectOrEmpty(inputs.manager).managerNode), vswitch?.properties.zoneId);
      for (const { InstanceType, ImageId } of loginNodeOf(inputs)?.EcsResources ?? [])
        admitNode(place, { instanceType: InstanceType, imageId: ImageId }, vswitch?.properties.zoneId);
    },
    outputs: () => ({
      clusterStatus: "running",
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
    unique: ["clusterId", "queueName"],
    limits: {
      queueName: z.string().regex(/^[\p{L}\d.]{1,15}$/u),
      computeNodes: z.array(z.unknown()).max(10),
      vswitchIds: z.array(z.string()).max(5),
      interConnect: z.enum(["vpc", "eRDMA"]),
    },
    references: { clusterId: EHPC_CLUSTER_V2, vswitchIds: VSWITCH },
    admit({ clusterId, minCount, maxCount, computeNodes, vswitchIds }, place) {
      const cluster = place.find(EHPC_CLUSTER_V2, clusterId)?.properties ?? {};
      refuseIf(Number(minCount) > Number(maxCount), "InvalidParams", "MinCount is above MaxCount.");
      requireSameVpc(cluster.clusterVpcId, ...listOrEmpty(vswitchIds).map((id) => place.find(VSWITCH, id)));
      for (const node of objectsIn(computeNodes))
        admitNode(place, node, place.find(VSWITCH, cluster.clusterVswitchId)?.properties.zoneId);
    },
    outputs: () => ({ interConnect: "vpc" }),
  },
};
