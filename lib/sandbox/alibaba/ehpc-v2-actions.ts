import * as z from "zod";
import type { JsonObject } from "@/lib/platform/json";
import { runningIn } from "../fleet/machines";
import { type Action, byNumber, byToken, jsonParam, required } from "../paging";
import { Refusal } from "../refusal";
import { Place } from "../tenant";
import { EHPC_CLUSTER_V2, EHPC_QUEUE, loginNodeOf, queueSize } from "./ehpc-v2";
import { EHPC_V2_JOB_ACTIONS } from "./ehpc-v2-jobs";
import { EHPC_PACKAGES } from "./images";
import { EHPC_REGIONS } from "./market";

function serviceNodeId(place: Place, clusterId: string, pool: string): string | undefined {
  return runningIn(place).find((machine) => machine.owner === clusterId && machine.pool === pool)?.id;
}

const QueueChange = z.object({ QueueName: z.string(), MinCount: z.number(), EnableScaleOut: z.boolean() });

function changeQueue(place: Place, id: string, changes: JsonObject): void {
  const queue = place.find(EHPC_QUEUE, id);
  if (!queue) throw new Refusal("QueueNotFound", "The queue does not exist.", 404);
  // A lower minimum releases no node.
  const nodesLeft = queueSize(queue.properties);
  place.tenant.put({ ...queue, properties: { ...queue.properties, nodesLeft, ...changes } });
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
  ListRegions: (params) => byToken(params, 100, ["Regions"], EHPC_REGIONS),
  GetCluster: (params, place) => ({
    Manager: { ManagerNode: { InstanceId: serviceNodeId(place, required(params, "ClusterId"), "Manager") } },
  }),

  ...EHPC_V2_JOB_ACTIONS,

  UpdateQueue(params, place) {
    const { QueueName, MinCount, EnableScaleOut } = jsonParam(params, "Queue", QueueChange);
    changeQueue(place, `${required(params, "ClusterId")}:${QueueName}`, {
      minCount: MinCount,
      enableScaleOut: EnableScaleOut,
    });
    return { Success: true };
  },

  ListSoftwares: (params) =>
    byNumber(
      params,
      100,
      ["AdditionalPackages", "AdditionalPackageInfos"],
      Object.entries(EHPC_PACKAGES).map(([Name, versions]) => ({
        Name,
        Versions: { VersionInfos: versions.map((Version) => ({ Version })) },
      })),
    ),
};
