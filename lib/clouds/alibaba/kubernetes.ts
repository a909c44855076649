import { found } from "@/lib/errors";
import { allPages, pathSafe } from "../calls";
import { type CatalogList, OWNED_SECONDS, STATIC_SECONDS } from "../driver";
import type { KubeconfigRequest } from "../types";
import type { AlibabaApi } from "./api";
import { sdks } from "./sdks";

export function kubernetesLists(api: AlibabaApi): Record<string, CatalogList> {
  const regionId = api.region;
  return {
    ackClusters: {
      maxAgeSeconds: OWNED_SECONDS,
      async load() {
        const cs = sdks.cs();
        const clusters = await allPages(async (pageNumber) => {
          const request = new cs.DescribeClustersV1Request({ regionId, pageNumber, pageSize: 50 });
          const body = await api.call((config) => new cs.default(config).describeClustersV1(request));
          return { items: body?.clusters, total: body?.pageInfo?.totalCount };
        });
        return clusters
          .filter(({ clusterType }) => clusterType !== "ExternalKubernetes")
          .map(({ clusterId = "", name, currentVersion, clusterType = "", vpcId = "", vswitchIds = [] }) => ({
            value: clusterId,
            label: name,
            detail: currentVersion,
            facts: { clusterType, vpcId, vswitchIds: vswitchIds.join(",") },
          }));
      },
    },
    /** One cluster's pools, or those of every cluster. A value is the provider's id, `cluster:pool`. */
    ackNodePools: {
      maxAgeSeconds: OWNED_SECONDS,
      async load({ clusterId }, list) {
        const cs = sdks.cs();
        const clusters = (await list("ackClusters")).filter(({ value }) => !clusterId || value === clusterId);
        const pools = clusters.map(async ({ value, label }) => {
          const body = await api.call((config) =>
            new cs.default(config).describeClusterNodePools(
              pathSafe(value),
              new cs.DescribeClusterNodePoolsRequest({}),
            ),
          );
          return (body?.nodepools ?? []).map(({ nodepoolInfo }) => ({
            value: `${value}:${nodepoolInfo?.nodepoolId}`,
            label: nodepoolInfo?.name,
            detail: label,
          }));
        });
        return (await Promise.all(pools)).flat();
      },
    },
    ackVersions: {
      maxAgeSeconds: STATIC_SECONDS,
      async load({ clusterType }) {
        const cs = sdks.cs();
        const request = new cs.DescribeKubernetesVersionMetadataRequest({
          region: regionId,
          clusterType,
          mode: "creatable",
        });
        const versions = await api.call((config) =>
          new cs.default(config).describeKubernetesVersionMetadata(request),
        );
        return (versions ?? []).map(({ version = "" }) => ({ value: version }));
      },
    },
    ackAddons: {
      maxAgeSeconds: STATIC_SECONDS,
      async load({ clusterType, clusterSpec }) {
        const cs = sdks.cs();
        const request = new cs.ListAddonsRequest({ regionId, clusterType, clusterSpec, profile: "Default" });
        const body = await api.call((config) => new cs.default(config).listAddons(request));
        return (body?.addons ?? []).map(({ name = "", category }) => ({ value: name, detail: category }));
      },
    },
  };
}

export async function fetchKubeconfig(
  api: AlibabaApi,
  { clusterId, minutes, privateAddress }: KubeconfigRequest,
): Promise<string> {
  const cs = sdks.cs();
  const request = new cs.DescribeClusterUserKubeconfigRequest({
    temporaryDurationMinutes: minutes,
    privateIpAddress: privateAddress,
  });
  return found(
    (
      await api.call((config) =>
        new cs.default(config).describeClusterUserKubeconfig(pathSafe(clusterId), request),
      )
    )?.config,
  );
}
