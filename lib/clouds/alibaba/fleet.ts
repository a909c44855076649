import type { DescribeInstancesResponseBodyInstancesInstance as Instance } from "@alicloud/ecs20140526";
import { allChunks } from "@/lib/clouds/calls";
import { billingOf } from "../billing";
import { pathSafe } from "../calls";
import type { CloudFleet, CloudNode, NodeSource } from "../monitor";
import { ackNodes } from "./ack-controls";
import type { AlibabaApi } from "./api";
import { ehpcNodes } from "./ehpc";
import { ehpcV2Roles } from "./ehpc-v2";
import { sdks } from "./sdks";

interface Members {
  /** By instance id, whether it is a service node. */
  roles: [id: string, service: boolean, queue?: string][];
  wanted?: number;
}

async function ackMembers(api: AlibabaApi, id: string): Promise<Members> {
  const cs = sdks.cs();
  const [cluster, nodepoolId] = id.split(":");
  const clusterId = pathSafe(cluster);
  const nodes = await ackNodes(api, clusterId, nodepoolId);
  if (!nodepoolId)
    return {
      roles: nodes
        .filter(({ instanceRole }) => instanceRole === "Master")
        .map(({ instanceId = "" }) => [instanceId, true]),
    };
  const pool = await api.call((config) =>
    new cs.default(config).describeClusterNodePoolDetail(clusterId, pathSafe(nodepoolId)),
  );
  return {
    roles: nodes.map(({ instanceId = "" }) => [instanceId, false]),
    wanted: pool?.autoScaling?.enable ? undefined : pool?.scalingGroup?.desiredSize,
  };
}

async function membersOf(api: AlibabaApi, { kind, ids: [id = ""] }: NodeSource): Promise<Members> {
  if (kind === "ehpcV2") return { roles: await ehpcV2Roles(api, id) };
  if (kind !== "ehpc") return ackMembers(api, id);
  return { roles: (await ehpcNodes(api, id)).map(({ Id, Roles }) => [Id, !Roles?.Role.includes("Compute")]) };
}

function describeInstances(api: AlibabaApi, all: string[]): Promise<Instance[]> {
  const ecs = sdks.ecs();
  return allChunks(all, 100, async (ids) => {
    const request = new ecs.DescribeInstancesRequest({
      regionId: api.region,
      instanceIds: JSON.stringify(ids),
      maxResults: 100,
    });
    return (
      (await api.call((config) => new ecs.default(config).describeInstances(request)))?.instances?.instance ??
      []
    );
  });
}

export async function existingInstances(api: AlibabaApi, ids: string[]): Promise<string[]> {
  return (await describeInstances(api, ids)).map(({ instanceId = "" }) => instanceId);
}

/** The cluster knows which instances are its own, and ECS what they are. */
export async function fleetOf(api: AlibabaApi, source: NodeSource): Promise<CloudFleet> {
  const { roles, wanted } = await membersOf(api, source);
  const roleOf = new Map(roles.map(([id, service, queue]) => [id, { service, queue }]));
  const instances = await describeInstances(api, [...roleOf.keys()]);
  const nodes = instances
    .filter(({ status }) => status === "Running")
    .map(({ instanceId = "", ...instance }): CloudNode => ({
      id: instanceId,
      name: instance.instanceName ?? instanceId,
      instanceType: instance.instanceType ?? "",
      zone: instance.zoneId ?? "",
      billing: billingOf(instance.instanceChargeType, instance.spotStrategy),
      service: false,
      ...roleOf.get(instanceId),
      startedAt: new Date(instance.creationTime ?? Date.now()),
      doomed: instance.operationLocks?.lockReason?.some(({ lockReason }) => lockReason === "Recycling"),
    }));
  return { nodes, wanted };
}
