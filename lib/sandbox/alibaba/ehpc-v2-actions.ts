import { runningIn } from "../fleet/machines";
import { Place } from "../tenant";
import { EHPC_CLUSTER_V2, EHPC_QUEUE, loginNodeOf } from "./ehpc-v2";
import { type Action, byNumber, required } from "./paging";

function serviceNodeId(place: Place, clusterId: string, pool: string): string | undefined {
  return runningIn(place).find((machine) => machine.owner === clusterId && machine.pool === pool)?.id;
}

export const EHPC_V2_ACTIONS: Record<string, Action> = {
  ListClusters: (params, place) =>
    byNumber(
      params,
      100,
      ["Clusters"],
      place.all(EHPC_CLUSTER_V2).map((cluster) => ({
        ClusterId: cluster.id,
        ClusterName: cluster.properties.clusterName,
        EhpcVersion: cluster.properties.ehpcVersion,
        Addons: loginNodeOf(cluster.properties)
          ? [{ Name: "Login", ResourcesSpec: { EcsInstanceId: serviceNodeId(place, cluster.id, "Login") } }]
          : [],
      })),
    ),
  GetCluster: (params, place) => ({
    Manager: { ManagerNode: { InstanceId: serviceNodeId(place, required(params, "ClusterId"), "Manager") } },
  }),

  ListNodes: (params, place) =>
    byNumber(
      params,
      100,
      ["Nodes"],
      runningIn(place)
        .filter(({ owner }) => owner.startsWith(`${required(params, "ClusterId")}:`))
        .map(({ id }) => ({ Id: id })),
    ),

  ListQueues: (params, place) => ({
    Queues: place
      .all(EHPC_QUEUE)
      .filter(({ properties }) => properties.clusterId === required(params, "ClusterId"))
      .map(({ properties }) => ({ QueueName: properties.queueName })),
  }),
};
