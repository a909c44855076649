import type {
  DescribeClusterDetailResponseBody as AckCluster,
  DescribeClusterNodePoolsResponseBodyNodepools as AckPool,
  DescribeClusterNodesResponseBodyNodes as AckNode,
  DescribeKubernetesVersionMetadataResponseBody as AckVersion,
} from "@alicloud/cs20151215";
import { uniq } from "es-toolkit";
import semver from "semver";
import * as z from "zod";
import { found } from "@/lib/platform/errors";
import { parseJson } from "@/lib/platform/json";
import { allPages, onCloudCode, pathSafe } from "../calls";
import { type CatalogList, OWNED_SECONDS, STATIC_SECONDS, tagsOf } from "../driver";
import { connectKubernetes } from "../kubernetes";
import type { KubeconfigRequest } from "../types";
import type { WritableKubernetes } from "../writer";
import type { AlibabaApi } from "./api";
import { sdks } from "./sdks";

const Endpoints = z.object({ api_server_endpoint: z.string() });

/** ACK gives a cluster's endpoints as JSON in a string, which is empty while the cluster is being made. */
export function publicEndpointIn(masterUrl = ""): string {
  return Endpoints.safeParse(parseJson(masterUrl)).data?.api_server_endpoint ?? "";
}

export function ackCluster(api: AlibabaApi, clusterId: string): Promise<AckCluster | undefined> {
  return api.call(sdks.cs, (cs) => cs.describeClusterDetail(clusterId));
}

export async function ackPools(api: AlibabaApi, clusterId: string): Promise<AckPool[]> {
  const request = new sdks.cs.DescribeClusterNodePoolsRequest({});
  const body = await api.call(sdks.cs, (cs) => cs.describeClusterNodePools(clusterId, request));
  return body?.nodepools ?? [];
}

export function ackNodes(api: AlibabaApi, clusterId: string, nodepoolId?: string): Promise<AckNode[]> {
  return allPages(async (page) => {
    const query = { nodepoolId, pageNumber: String(page), pageSize: "100" };
    const request = new sdks.cs.DescribeClusterNodesRequest(query);
    const body = await api.call(sdks.cs, (cs) => cs.describeClusterNodes(clusterId, request));
    return { items: body?.nodes, total: body?.page?.totalCount };
  });
}

async function versionsOf(api: AlibabaApi, query: object): Promise<AckVersion[]> {
  const request = new sdks.cs.DescribeKubernetesVersionMetadataRequest({ region: api.region, ...query });
  return (await api.call(sdks.cs, (cs) => cs.describeKubernetesVersionMetadata(request))) ?? [];
}

/** Lists the versions to which a cluster can be upgraded in one step. */
export async function upgradesOf(
  api: AlibabaApi,
  clusterType: string | undefined,
  kubernetesVersion: string | undefined,
): Promise<string[]> {
  const [present] = await versionsOf(api, { clusterType, kubernetesVersion, queryUpgradableVersion: true });
  return present?.upgradableVersions ?? [];
}

export function kubernetesLists(api: AlibabaApi): Record<string, CatalogList> {
  const regionId = api.region;
  const creatableVersions = async (clusterType: string | undefined): Promise<string[]> =>
    (await versionsOf(api, { clusterType, mode: "creatable" })).map(({ version = "" }) => version);

  return {
    ackClusters: {
      maxAgeSeconds: OWNED_SECONDS,
      async load() {
        const clusters = await allPages(async (pageNumber) => {
          const request = new sdks.cs.DescribeClustersV1Request({ regionId, pageNumber, pageSize: 50 });
          const body = await api.call(sdks.cs, (cs) => cs.describeClustersV1(request));
          return { items: body?.clusters, total: body?.pageInfo?.totalCount };
        });
        return clusters
          .filter(({ clusterType }) => clusterType !== "ExternalKubernetes")
          .map((cluster) => ({
            tags: tagsOf(cluster.tags),
            value: cluster.clusterId ?? "",
            label: cluster.name,
            detail: cluster.currentVersion,
            facts: {
              clusterType: cluster.clusterType ?? "",
              vpcId: cluster.vpcId ?? "",
              vswitchIds: cluster.vswitchIds?.join(",") ?? "",
              publicEndpoint: publicEndpointIn(cluster.masterUrl),
            },
          }));
      },
    },
    /** Without `clusterId`, it lists every cluster's pools. A value is the provider's id, `cluster:pool`. */
    ackNodePools: {
      maxAgeSeconds: OWNED_SECONDS,
      async load({ clusterId }, list) {
        const clusters = (await list("ackClusters")).filter(({ value }) => !clusterId || value === clusterId);
        const pools = clusters.map(async ({ value, label }) =>
          (await ackPools(api, pathSafe(value))).map(({ nodepoolInfo, scalingGroup }) => ({
            tags: tagsOf(scalingGroup?.tags),
            facts: { parent: value },
            value: `${value}:${nodepoolInfo?.nodepoolId}`,
            label: nodepoolInfo?.name,
            detail: label,
          })),
        );
        return (await Promise.all(pools)).flat();
      },
    },
    ackVersions: {
      maxAgeSeconds: STATIC_SECONDS,
      load: async ({ clusterType }) => (await creatableVersions(clusterType)).map((value) => ({ value })),
    },
    ackUpgrades: {
      maxAgeSeconds: STATIC_SECONDS,
      load: async ({ clusterType, version }) =>
        (await upgradesOf(api, clusterType, version)).map((value) => ({ value })),
    },
    /** Only the cluster's API server knows which versions its nodes run. */
    ackNodeVersions: {
      maxAgeSeconds: 0,
      async load({ clusterId = "" }) {
        if ((await ackNodes(api, pathSafe(clusterId))).length === 0) return [];
        const nodes = await apiServerOf(api, pathSafe(clusterId)).nodes();
        return uniq([...nodes.values()].map(({ version }) => version)).map((value) => ({ value }));
      },
    },
    /** `ListAddons` needs all five parameters. A cluster that names no version gets the newest. */
    ackAddons: {
      maxAgeSeconds: STATIC_SECONDS,
      async load({ clusterType, clusterSpec = "ack.standard", profile = "Default", version }) {
        const clusterVersion =
          version ??
          semver.rsort((await creatableVersions(clusterType)).flatMap((one) => semver.valid(one) ?? []))[0];
        const request = new sdks.cs.ListAddonsRequest({
          regionId,
          clusterType,
          clusterSpec,
          profile,
          clusterVersion,
        });
        const body = await api.call(sdks.cs, (cs) => cs.listAddons(request));
        return (body?.addons ?? []).map(({ name = "", category }) => ({ value: name, detail: category }));
      },
    },
  };
}

export async function fetchKubeconfig(
  api: AlibabaApi,
  { clusterId, minutes, privateAddress }: KubeconfigRequest,
): Promise<string> {
  const request = new sdks.cs.DescribeClusterUserKubeconfigRequest({
    temporaryDurationMinutes: minutes,
    privateIpAddress: privateAddress,
  });
  const body = await api.call(sdks.cs, (cs) =>
    cs.describeClusterUserKubeconfig(pathSafe(clusterId), request),
  );
  return found(body?.config);
}

export function apiServerOf(api: AlibabaApi, clusterId: string): WritableKubernetes {
  return connectKubernetes(async () => {
    const privateAddress = !publicEndpointIn((await ackCluster(api, clusterId))?.masterUrl);
    return fetchKubeconfig(api, { clusterId, minutes: 15, privateAddress });
  });
}

/** A deleted cluster has no kubeconfigs left to revoke, so that is no error. */
export async function revokeKubeconfigs(api: AlibabaApi, clusterId: string): Promise<void> {
  await api
    .call(sdks.cs, (cs) => cs.revokeK8sClusterKubeConfig(pathSafe(clusterId)))
    .catch(onCloudCode(["ErrorClusterNotFound"], undefined));
}
