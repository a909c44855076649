import * as z from "zod";
import { allPages } from "../calls";
import { OWNED_SECONDS, type CatalogList } from "../driver";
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

export function ehpcV2Lists(api: AlibabaApi): Record<string, CatalogList> {
  function call<T>(action: string, query: RpcCall<T>["query"], response: z.ZodType<T>): Promise<T> {
    return api.rpc({
      host: `ehpc.${api.region}.aliyuncs.com`,
      version: "2024-07-30",
      method: "POST",
      action,
      query,
      response,
    });
  }

  return {
    ehpcV2Clusters: {
      maxAgeSeconds: OWNED_SECONDS,
      async load() {
        const clusters = await allPages(async (PageNumber) => {
          const page = await call("ListClusters", { PageNumber, PageSize: 100 }, Clusters);
          return { items: page.Clusters, total: page.TotalCount };
        });
        return clusters
          .filter(({ EhpcVersion }) => !EhpcVersion?.startsWith("1"))
          .map(({ ClusterId, ClusterName, Addons }) => ({
            value: ClusterId,
            label: ClusterName,
            facts: {
              loginInstanceId:
                Addons?.find(({ Name }) => Name === "Login")?.ResourcesSpec?.EcsInstanceId ?? "",
            },
          }));
      },
    },
    ehpcQueues: {
      maxAgeSeconds: OWNED_SECONDS,
      load: async ({ clusterId }) =>
        (await call("ListQueues", { ClusterId: clusterId }, Queues)).Queues.map(({ QueueName }) => ({
          value: `${clusterId}:${QueueName}`,
          label: QueueName,
        })),
    },
  };
}
