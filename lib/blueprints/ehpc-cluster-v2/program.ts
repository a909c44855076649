import { omit } from "es-toolkit";
import { isSpot } from "@/lib/clouds/billing";
import { type Program, ref } from "@/lib/engine/program";
import type { Target } from "../blueprint";
import { declareFileSystem, FILE_SYSTEM_FIELDS } from "../shared/file-system";
import { hasGpu } from "../shared/machines";
import { declareNetwork, NETWORK_FIELDS } from "../shared/network";
import { tagMap } from "../tags";
import { ehpcClusterV2, ehpcQueue } from "./resources";
import type { Draft, Machine, Spec } from "./spec";

/** These fields are not inputs of the cluster under their own names. */
const OWN_FIELDS = [
  ...NETWORK_FIELDS,
  ...FILE_SYSTEM_FIELDS,
  "zoneId",
  "loginMethod",
  "keyPairName",
  "password",
  "queues",
  "managerNode",
  "loginNode",
  "imageId",
  "gpuImageId",
  "scheduler",
  "dns",
  "directoryService",
] as const;

/**
 * The provider sends all of these together, and zero or false for one that is left out.
 * The intervals are the cloud's defaults. The limits are its highest, which leaves it to each queue's own.
 */
const SCALING = {
  enableScaleOut: true,
  enableScaleIn: true,
  growInterval: 2,
  idleInterval: 6,
  maxCount: 5000,
  maxCoreCount: 100_000,
};

/** The provider sends zero if unset. An hour is the cloud's default, and what its price history is for. */
export function protectedHoursOf(node: Pick<Machine, "spotStrategy" | "duration">): number | undefined {
  return node.duration ?? (isSpot(node.spotStrategy) ? 1 : undefined);
}

export function imageOf(
  node: { instanceType: string; imageId?: string },
  spec: Pick<Draft, "imageId" | "gpuImageId">,
): string | undefined {
  return node.imageId ?? (hasGpu(node.instanceType) ? spec.gpuImageId : undefined) ?? spec.imageId;
}

export const LOGIN_DISK = { category: "cloud_essd", size: 40, level: "PL0" } as const;

/** E-HPC's login node is an addon, which takes its settings as JSON. */
function loginAddon(
  { instanceType, publicIp }: NonNullable<Spec["loginNode"]>,
  imageId: string,
): { name: string; version: string; resourcesSpec: string; servicesSpec: string } {
  const SystemDisk = { Category: LOGIN_DISK.category, Size: LOGIN_DISK.size, Level: LOGIN_DISK.level };
  return {
    name: "Login",
    version: "1.0",
    resourcesSpec: JSON.stringify({
      EipResource: { AutoCreate: publicIp },
      EcsResources: [
        {
          InstanceType: instanceType,
          ImageId: imageId,
          InstanceChargeType: "PostPaid",
          SpotStrategy: "NoSpot",
          SystemDisk,
        },
      ],
    }),
    // Who may connect is left to the security group, where a change replaces nothing.
    servicesSpec: JSON.stringify([{ ServiceName: "SSH" }]),
  };
}

export function program(spec: Spec, target: Target): Omit<Program, "provider"> {
  const { imageId, scheduler, dns, directoryService, loginNode } = spec;
  const { resources: networkResources, ...network } = declareNetwork(spec, target);
  const { resources: storageResources, ...storage } = declareFileSystem(spec, network, target);
  const cluster = ehpcClusterV2("cluster", {
    ...(target.imported ? {} : SCALING),
    ...omit(spec, OWN_FIELDS),
    clusterName: spec.clusterName ?? target.name,
    clusterVpcId: network.vpcId,
    clusterVswitchId: network.vswitchId,
    securityGroupId: network.securityGroupId,
    clusterCredentials: { keyPairName: spec.keyPairName, password: spec.password },
    manager: {
      managerNode: { ...spec.managerNode, imageId, duration: protectedHoursOf(spec.managerNode) },
      scheduler,
      dns,
      directoryService,
    },
    addons: loginNode && [loginAddon(loginNode, imageId)],
    sharedStorages: spec.sharedStorages.map((mount) => ({
      ...storage,
      protocolType: spec.volumeProtocol.toUpperCase(),
      ...mount,
    })),
    tags: tagMap(target, spec.tags),
  });
  // Any change to the cluster's own `queues` input would replace it, so each queue is a resource.
  const queues = (spec.queues ?? []).map((queue) =>
    ehpcQueue(
      `queue-${queue.queueName}`,
      {
        ...queue,
        clusterId: ref(cluster),
        vswitchIds: queue.vswitchIds ?? (target.imported ? undefined : [network.vswitchId]),
        computeNodes: queue.computeNodes?.map((node) => ({
          ...node,
          imageId: imageOf(node, spec),
          duration: protectedHoursOf(node),
        })),
      },
      { deletedWith: cluster.name },
    ),
  );
  return {
    resources: [...networkResources, ...storageResources, cluster, ...queues],
    outputs: { clusterId: ref(cluster), ...network, ...storage },
  };
}
