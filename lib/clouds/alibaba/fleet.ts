import type { DescribeInstancesResponseBodyInstancesInstance as Instance } from "@alicloud/ecs20140526";
import { billingOf } from "../billing";
import { allChunks, pathSafe } from "../calls";
import type { CloudFleet, CloudNode, NodeSource } from "../monitor";
import type { AlibabaApi } from "./api";
import { ehpcNodes } from "./ehpc";
import { ehpcV2Members } from "./ehpc-v2";
import { ackNodes } from "./kubernetes";
import { sdks } from "./sdks";

/** The instances that a cluster or pool lists as its own. */
interface Members {
  members: Pick<CloudNode, "id" | "service" | "queue">[];
  wanted?: number;
}

async function ackMembers(api: AlibabaApi, id: string): Promise<Members> {
  const [cluster, poolId] = id.split(":");
  const clusterId = pathSafe(cluster);
  const nodes = await ackNodes(api, clusterId, poolId);
  if (!poolId) {
    const masters = nodes.filter(({ instanceRole }) => instanceRole === "Master");
    return { members: masters.map(({ instanceId: id = "" }) => ({ id, service: true })) };
  }
  const pool = await api.call(sdks.cs, (cs) => cs.describeClusterNodePoolDetail(clusterId, pathSafe(poolId)));
  return {
    members: nodes.map(({ instanceId: id = "" }) => ({ id, service: false })),
    wanted: pool?.autoScaling?.enable ? undefined : pool?.scalingGroup?.desiredSize,
  };
}

async function membersOf(api: AlibabaApi, { kind, ids: [id = ""] }: NodeSource): Promise<Members> {
  if (kind === "ehpcV2") return { members: await ehpcV2Members(api, id) };
  if (kind !== "ehpc") return ackMembers(api, id);
  const nodes = await ehpcNodes(api, id);
  return { members: nodes.map(({ Id, Roles }) => ({ id: Id, service: !Roles?.Role.includes("Compute") })) };
}

export function describeInstances(api: AlibabaApi, all: string[]): Promise<Instance[]> {
  return allChunks(all, 100, async (ids) => {
    const request = new sdks.ecs.DescribeInstancesRequest({
      regionId: api.region,
      instanceIds: JSON.stringify(ids),
      maxResults: 100,
    });
    const body = await api.call(sdks.ecs, (ecs) => ecs.describeInstances(request));
    return body?.instances?.instance ?? [];
  });
}

/** The cluster lists its instances, and ECS describes them. */
export async function fleetOf(api: AlibabaApi, source: NodeSource): Promise<CloudFleet> {
  const { members, wanted } = await membersOf(api, source);
  const byId = new Map(members.map((member) => [member.id, member]));
  const instances = await describeInstances(api, [...byId.keys()]);
  const nodes = instances
    .filter(({ status }) => status === "Running")
    .map(({ instanceId = "", ...instance }): CloudNode => ({
      id: instanceId,
      name: instance.instanceName ?? instanceId,
      instanceType: instance.instanceType ?? "",
      zone: instance.zoneId ?? "",
      billing: billingOf(instance.instanceChargeType, instance.spotStrategy),
      service: false,
      ...byId.get(instanceId),
      startedAt: new Date(instance.creationTime ?? Date.now()),
      interruptionNoticed: instance.operationLocks?.lockReason?.some(
        ({ lockReason }) => lockReason === "Recycling",
      ),
    }));
  return { nodes, wanted };
}
