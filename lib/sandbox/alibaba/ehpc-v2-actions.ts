import { idFrom } from "../noise";
import type { Resource } from "../tenant";
import { EHPC_CLUSTER_V2, EHPC_QUEUE, loginNodeOf } from "./ehpc-v2";
import { byNumber, required, type Action } from "./paging";

export function loginInstanceId(cluster: Resource): string | undefined {
  return loginNodeOf(cluster.properties) && idFrom("i-", cluster.id, "login");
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
        Addons: loginInstanceId(cluster)
          ? [{ Name: "Login", ResourcesSpec: { EcsInstanceId: loginInstanceId(cluster) } }]
          : [],
      })),
    ),
  ListQueues: (params, place) => ({
    Queues: place
      .all(EHPC_QUEUE)
      .filter(({ properties }) => properties.clusterId === required(params, "ClusterId"))
      .map(({ properties }) => ({ QueueName: properties.queueName })),
  }),
};
