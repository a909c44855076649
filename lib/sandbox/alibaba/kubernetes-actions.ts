import { addMinutes } from "date-fns";
import { stringify } from "yaml";
import { type Json, objectOrEmpty, objectsIn } from "@/lib/platform/json";
import { runningIn } from "../fleet/machines";
import { byNumber, type Params, required } from "../paging";
import { Refusal, refuseIf } from "../refusal";
import type { Place, Resource } from "../tenant";
import { DEDICATED, findCluster, MANAGED, NODE_POOL, upgradesFrom, VERSIONS } from "./kubernetes";

const ADDONS = [
  "ack-node-problem-detector",
  "ack-arena",
  "arms-prometheus",
  "csi-plugin",
  "logtail-ds",
  "metrics-server",
  "nginx-ingress-controller",
];

/** ACK's API is addressed by path, as in `/clusters/{id}/nodepools`. */
function clusterInPath({ path = "" }: Params, place: Place): Resource {
  const cluster = findCluster(place, path.split("/")[2]);
  if (!cluster) throw new Refusal("ErrorClusterNotFound", "The cluster does not exist.", 404);
  return cluster;
}

function endpointOf(clusterId: string, kind: "public" | "private"): string {
  return `https://${clusterId}.${kind}.sandbox.invalid:6443`;
}

export const KUBERNETES_ACTIONS: Record<string, (params: Params, place: Place) => Json> = {
  DescribeClustersV1({ page_number = "1", page_size = "10" }, place) {
    const clusters = [...place.all(MANAGED), ...place.all(DEDICATED)].map(({ id, type, properties }) => ({
      cluster_id: id,
      name: properties.name,
      cluster_type: type === MANAGED ? "ManagedKubernetes" : "Kubernetes",
      current_version: properties.version,
      vpc_id: properties.vpcId,
      master_url: JSON.stringify({
        api_server_endpoint: properties.slbInternetEnabled ? endpointOf(id, "public") : "",
        intranet_api_server_endpoint: endpointOf(id, "private"),
      }),
      vswitch_ids: properties.vswitchIds ?? properties.masterVswitchIds,
    }));
    const end = Number(page_number) * Number(page_size);
    return {
      clusters: clusters.slice(end - Number(page_size), end),
      page_info: { total_count: clusters.length },
    };
  },
  DescribeClusterNodePools(params, place) {
    const { id } = clusterInPath(params, place);
    const pools = place.all(NODE_POOL).filter(({ properties }) => properties.clusterId === id);
    return {
      nodepools: pools.map(({ properties }) => ({
        nodepool_info: { nodepool_id: properties.nodePoolId, name: properties.nodePoolName },
      })),
    };
  },
  DescribeClusterNodePoolDetail(params, place) {
    const pool = place.find(
      NODE_POOL,
      `${clusterInPath(params, place).id}:${params.path?.split("/")[4]}`,
    )?.properties;
    if (!pool) throw new Refusal("ErrorNodePoolNotFound", "The node pool does not exist.", 404);
    return {
      auto_scaling: { enable: objectOrEmpty(pool.scalingConfig).enable },
      scaling_group: { desired_size: pool.desiredSize && Number(pool.desiredSize) },
    };
  },

  DescribeClusterNodes(params, place) {
    const { id } = clusterInPath(params, place);
    const nodes = runningIn(place)
      .filter(({ owner }) =>
        params.nodepool_id ? owner === `${id}:${params.nodepool_id}` : owner.startsWith(id),
      )
      .map((machine) => ({
        instance_id: machine.id,
        instance_role: machine.owner === id ? "Master" : "Worker",
      }));
    const page = byNumber(
      { PageNumber: params.pageNumber, PageSize: params.pageSize },
      100,
      ["nodes"],
      nodes,
    );
    return { nodes: page.nodes, page: { total_count: nodes.length } };
  },

  DescribeKubernetesVersionMetadata(params) {
    required(params, "ClusterType");
    const { KubernetesVersion: version } = params;
    return version
      ? [{ version, upgradable_versions: upgradesFrom(version) }]
      : VERSIONS.map((one) => ({ version: one, creatable: true }));
  },
  ListAddons(params) {
    for (const name of ["region_id", "cluster_type", "profile", "cluster_spec", "cluster_version"])
      required(params, name);
    return { addons: ADDONS.map((name) => ({ name })) };
  },
  CheckServiceRole: (params, { tenant }) => ({
    roles: objectsIn(JSON.parse(required(params, "body")).roles).map(({ name }) => ({
      name,
      granted: !tenant.isFresh,
    })),
  }),
  DescribeUserQuota: () => ({ cluster_quota: 50 }),
  DescribeClusterUserKubeconfig(params, place) {
    const { id, properties } = clusterInPath(params, place);
    const minutes = Number(params.TemporaryDurationMinutes ?? 3 * 365 * 24 * 60);
    refuseIf(
      params.TemporaryDurationMinutes && (minutes < 15 || minutes > 4320),
      "InvalidParameter",
      "The duration must be 15 to 4320 minutes.",
    );
    const isPublic = params.PrivateIpAddress !== "true";
    refuseIf(
      isPublic && !properties.slbInternetEnabled,
      "InvalidParameter",
      "The cluster has no public endpoint.",
    );
    const expiration = addMinutes(new Date(), minutes).toISOString();
    const config = {
      apiVersion: "v1",
      kind: "Config",
      clusters: [
        {
          name: id,
          cluster: { server: endpointOf(id, isPublic ? "public" : "private") },
        },
      ],
      users: [{ name: "sandbox", user: { token: `sandbox-until-${expiration}` } }],
      contexts: [{ name: id, context: { cluster: id, user: "sandbox" } }],
      "current-context": id,
    };
    return { config: stringify(config), expiration };
  },
};
