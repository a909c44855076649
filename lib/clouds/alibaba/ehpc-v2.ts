import { compact } from "es-toolkit";
import * as z from "zod";
import { allPages } from "../calls";
import { type CatalogList, OWNED_SECONDS } from "../driver";
import type { AlibabaApi, RpcCall } from "./api";

const Addon = z.object({
  Name: z.string(),
  ResourcesSpec: z.object({ EcsInstanceId: z.string().optional() }).optional(),
});
const Cluster = z.object({
  ClusterId: z.string(),
  ClusterName: z.string().optional(),
  EhpcVersion: z.string().optional(),
  Addons: z.array(Addon).optional(),
});
const Clusters = z.object({ TotalCount: z.number(), Clusters: z.array(Cluster).optional() });
const Queues = z.object({ Queues: z.array(z.object({ QueueName: z.string() })).default([]) });

const Nodes = z.object({ TotalCount: z.number(), Nodes: z.array(z.object({ Id: z.string() })).optional() });
const Managed = z.object({
  Manager: z.object({ ManagerNode: z.object({ InstanceId: z.string().optional() }).optional() }).optional(),
});

function call<T>(
  api: AlibabaApi,
  action: string,
  query: RpcCall<T>["query"],
  response: z.ZodType<T>,
): Promise<T> {
  return api.rpc({
    host: `ehpc.${api.region}.aliyuncs.com`,
    version: "2024-07-30",
    method: "POST",
    action,
    query,
    response,
  });
}

function clustersIn(api: AlibabaApi): Promise<z.infer<typeof Cluster>[]> {
  return allPages(async (PageNumber) => {
    const page = await call(api, "ListClusters", { PageNumber, PageSize: 100 }, Clusters);
    return { items: page.Clusters, total: page.TotalCount };
  });
}

function loginInstanceOf(cluster: z.infer<typeof Cluster> | undefined): string | undefined {
  return cluster?.Addons?.find(({ Name }) => Name === "Login")?.ResourcesSpec?.EcsInstanceId;
}

/** A cluster's instances, and whether each is a service node. Only compute nodes are in its node list. */
export async function ehpcV2Roles(
  api: AlibabaApi,
  ClusterId: string,
): Promise<[id: string, service: boolean][]> {
  const [compute, { Manager }, clusters] = await Promise.all([
    allPages(async (PageNumber) => {
      const page = await call(api, "ListNodes", { ClusterId, PageNumber, PageSize: 100 }, Nodes);
      return { items: page.Nodes, total: page.TotalCount };
    }),
    call(api, "GetCluster", { ClusterId }, Managed),
    clustersIn(api),
  ]);
  const service = compact([
    Manager?.ManagerNode?.InstanceId,
    loginInstanceOf(clusters.find((cluster) => cluster.ClusterId === ClusterId)),
  ]);
  return [...compute.map(({ Id }) => Id), ...service].map((id) => [id, service.includes(id)]);
}

export function ehpcV2Lists(api: AlibabaApi): Record<string, CatalogList> {
  return {
    ehpcV2Clusters: {
      maxAgeSeconds: OWNED_SECONDS,
      async load() {
        return (await clustersIn(api))
          .filter(({ EhpcVersion }) => !EhpcVersion?.startsWith("1"))
          .map((cluster) => ({
            value: cluster.ClusterId,
            label: cluster.ClusterName,
            facts: { loginInstanceId: loginInstanceOf(cluster) ?? "" },
          }));
      },
    },
    ehpcQueues: {
      maxAgeSeconds: OWNED_SECONDS,
      load: async ({ clusterId }) =>
        (await call(api, "ListQueues", { ClusterId: clusterId }, Queues)).Queues.map(({ QueueName }) => ({
          value: `${clusterId}:${QueueName}`,
          label: QueueName,
        })),
    },
  };
}
