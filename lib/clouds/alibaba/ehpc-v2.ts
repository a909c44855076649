import { compact } from "es-toolkit";
import * as z from "zod";
import { allPages } from "../calls";
import { type CatalogList, lacksRegion, OWNED_SECONDS, STATIC_SECONDS } from "../driver";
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

const Software = z.object({
  Name: z.string(),
  Versions: z.object({ VersionInfos: z.array(z.object({ Version: z.string() })).default([]) }).optional(),
});
const Softwares = z.object({
  TotalCount: z.coerce.number(),
  AdditionalPackages: z.object({ AdditionalPackageInfos: z.array(Software).optional() }).optional(),
});

const Node = z.object({
  Id: z.string(),
  Status: z.string().optional(),
  Hostname: z.string().optional(),
  QueueName: z.string().optional(),
  InstanceType: z.string().optional(),
  AddTime: z.string().optional(),
  TotalResources: z.object({ Cpu: z.number().optional() }).optional(),
});
const Nodes = z.object({ TotalCount: z.number(), Nodes: z.array(Node).optional() });
const Managed = z.object({
  Manager: z.object({ ManagerNode: z.object({ InstanceId: z.string().optional() }).optional() }).optional(),
});

export function callEhpc<T>(
  api: AlibabaApi,
  action: string,
  query: RpcCall<T>["query"],
  response: z.ZodType<T>,
  more: Pick<RpcCall<T>, "method" | "options"> = {},
): Promise<T> {
  return api.rpc({
    host: `ehpc.${api.region}.aliyuncs.com`,
    version: "2024-07-30",
    method: "POST",
    action,
    query,
    response,
    ...more,
  });
}

function clustersIn(api: AlibabaApi): Promise<z.infer<typeof Cluster>[]> {
  return allPages(async (PageNumber) => {
    const page = await callEhpc(api, "ListClusters", { PageNumber, PageSize: 100 }, Clusters);
    return { items: page.Clusters, total: page.TotalCount };
  });
}

function loginInstanceOf(cluster: z.infer<typeof Cluster> | undefined): string | undefined {
  return cluster?.Addons?.find(({ Name }) => Name === "Login")?.ResourcesSpec?.EcsInstanceId;
}

export function computeNodesOf(
  api: AlibabaApi,
  ClusterId: string,
  queueName?: string,
): Promise<z.infer<typeof Node>[]> {
  const QueueNames = queueName && JSON.stringify([queueName]);
  return allPages(async (PageNumber) => {
    const page = await callEhpc(
      api,
      "ListNodes",
      { ClusterId, QueueNames, PageNumber, PageSize: 100 },
      Nodes,
    );
    return { items: page.Nodes, total: page.TotalCount };
  });
}

/** A cluster's instances, and whether each is a service node. Only compute nodes are in its node list. */
export async function ehpcV2Roles(
  api: AlibabaApi,
  ClusterId: string,
): Promise<[id: string, service: boolean, queue?: string][]> {
  const [compute, { Manager }, clusters] = await Promise.all([
    computeNodesOf(api, ClusterId),
    callEhpc(api, "GetCluster", { ClusterId }, Managed),
    clustersIn(api),
  ]);
  const service = compact([
    Manager?.ManagerNode?.InstanceId,
    loginInstanceOf(clusters.find((cluster) => cluster.ClusterId === ClusterId)),
  ]);
  return [...compute.map(({ Id }) => Id), ...service].map((id, index) => [
    id,
    service.includes(id),
    compute[index]?.QueueName,
  ]);
}

export function ehpcV2Lists(api: AlibabaApi): Record<string, CatalogList> {
  return {
    ehpcV2Clusters: {
      maxAgeSeconds: OWNED_SECONDS,
      async load(_params, list) {
        if (await lacksRegion(list("ehpcV2Regions"), api.region)) return [];
        return (await clustersIn(api))
          .filter(({ EhpcVersion }) => !EhpcVersion?.startsWith("1"))
          .map((cluster) => ({
            value: cluster.ClusterId,
            label: cluster.ClusterName,
            facts: { loginInstanceId: loginInstanceOf(cluster) ?? "" },
          }));
      },
    },
    ehpcPackages: {
      maxAgeSeconds: STATIC_SECONDS,
      async load() {
        const packages = await allPages(async (PageNumber) => {
          const page = await callEhpc(api, "ListSoftwares", { PageNumber, PageSize: 50 }, Softwares, {
            method: "GET",
          });
          return { items: page.AdditionalPackages?.AdditionalPackageInfos, total: page.TotalCount };
        });
        return packages.map(({ Name, Versions }) => ({
          value: Name,
          facts: { versions: (Versions?.VersionInfos ?? []).map(({ Version }) => Version).join(",") },
        }));
      },
    },
    ehpcPackageVersions: {
      maxAgeSeconds: STATIC_SECONDS,
      async load({ name }, list) {
        const versions = (await list("ehpcPackages")).find(({ value }) => value === name)?.facts?.versions;
        return compact(String(versions ?? "").split(",")).map((value) => ({ value }));
      },
    },
    ehpcQueues: {
      maxAgeSeconds: OWNED_SECONDS,
      load: async ({ clusterId }) =>
        (await callEhpc(api, "ListQueues", { ClusterId: clusterId }, Queues)).Queues.map(({ QueueName }) => ({
          value: `${clusterId}:${QueueName}`,
          label: QueueName,
        })),
    },
  };
}
