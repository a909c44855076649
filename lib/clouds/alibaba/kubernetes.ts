import { attempt } from "es-toolkit";
import semver from "semver";
import * as z from "zod";
import { AppError, found, ifRefused } from "@/lib/platform/errors";
import { allPages, pathSafe } from "../calls";
import { type CatalogList, OWNED_SECONDS, STATIC_SECONDS, tagsOf } from "../driver";
import type { KubeconfigRequest } from "../types";
import type { AlibabaApi } from "./api";
import { sdks } from "./sdks";

const Endpoints = z.object({ api_server_endpoint: z.string() });

/** The addresses come as JSON in a string, which is empty while the cluster is being made. */
export function publicEndpointIn(masterUrl = ""): string {
  return (
    Endpoints.safeParse(attempt((): unknown => JSON.parse(masterUrl))[1]).data?.api_server_endpoint ?? ""
  );
}

async function versionsOf(
  api: AlibabaApi,
  query: object,
): Promise<{ version?: string; upgradableVersions?: string[] }[]> {
  const cs = sdks.cs();
  const request = new cs.DescribeKubernetesVersionMetadataRequest({ region: api.region, ...query });
  return (
    (await api.call((config) => new cs.default(config).describeKubernetesVersionMetadata(request))) ?? []
  );
}

/** The versions that a cluster of this one can go to in one step. */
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
          .map(
            ({
              clusterId = "",
              name,
              currentVersion,
              clusterType = "",
              vpcId = "",
              vswitchIds = [],
              masterUrl,
              tags,
            }) => ({
              tags: tagsOf(tags),
              value: clusterId,
              label: name,
              detail: currentVersion,
              facts: {
                clusterType,
                vpcId,
                vswitchIds: vswitchIds.join(","),
                publicEndpoint: publicEndpointIn(masterUrl),
              },
            }),
          );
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
          return (body?.nodepools ?? []).map(({ nodepoolInfo, scalingGroup }) => ({
            tags: tagsOf(scalingGroup?.tags),
            facts: { parent: value },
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
      load: async ({ clusterType }) =>
        (await versionsOf(api, { clusterType, mode: "creatable" })).map(({ version = "" }) => ({
          value: version,
        })),
    },
    ackUpgrades: {
      maxAgeSeconds: STATIC_SECONDS,
      load: async ({ clusterType, version }) =>
        (await upgradesOf(api, clusterType, version)).map((value) => ({ value })),
    },
    /** The cloud wants all five parameters together. Without a version, a cluster gets the newest. */
    ackAddons: {
      maxAgeSeconds: STATIC_SECONDS,
      async load({ clusterType, clusterSpec = "ack.standard", profile = "Default", version }) {
        const cs = sdks.cs();
        const newest = async (): Promise<string | undefined> =>
          semver.rsort(
            (await versionsOf(api, { clusterType, mode: "creatable" })).flatMap(
              (one) => semver.valid(one.version) ?? [],
            ),
          )[0];
        const clusterVersion = version ?? (await newest());
        const request = new cs.ListAddonsRequest({
          regionId,
          clusterType,
          clusterSpec,
          profile,
          clusterVersion,
        });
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

/** A cluster that is gone has none left. */
export async function revokeKubeconfigs(api: AlibabaApi, clusterId: string): Promise<void> {
  await api
    .call((config) => new (sdks.cs().default)(config).revokeK8sClusterKubeConfig(pathSafe(clusterId)))
    .catch(
      ifRefused((problem) => {
        if (problem.params?.code !== "ErrorClusterNotFound") throw new AppError(problem.code, problem);
      }),
    );
}
