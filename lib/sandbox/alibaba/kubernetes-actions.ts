import { addMinutes } from "date-fns";
import { stringify } from "yaml";
import * as z from "zod";
import { type Json, type JsonObject, objectOrEmpty, objectsIn } from "@/lib/platform/json";
import { type Action, byNumber, jsonParam, type Params, required } from "../action";
import { chargeFields } from "../fleet/billing";
import { release, runningIn } from "../fleet/machines";
import { notFound, Refusal, refuseIf } from "../refusal";
import type { Place, Resource } from "../tenant";
import { nodeNameOf } from "./api-server";
import { scaleUpLater, setLimits } from "./autoscaler";
import {
  ADDON,
  DEDICATED,
  findCluster,
  imageOf,
  MANAGED,
  NODE_POOL,
  upgradesFrom,
  VERSIONS,
} from "./kubernetes";

const ADDONS = [
  "ack-node-problem-detector",
  "ack-arena",
  "arms-prometheus",
  "csi-plugin",
  "logtail-ds",
  "metrics-server",
  "nginx-ingress-controller",
];

const PoolChange = z.union([
  z.object({ scaling_group: z.object({ desired_size: z.int() }) }),
  z.object({
    auto_scaling: z.object({ enable: z.literal(true), min_instances: z.int(), max_instances: z.int() }),
  }),
]);

/** ACK's API is addressed by path, as in `/clusters/{id}/nodepools`. */
function clusterInPath({ path = "" }: Params, place: Place): Resource {
  return findCluster(place, path.split("/")[2]) ?? notFound("ErrorClusterNotFound", "cluster");
}

function endpointOf(clusterId: string, kind: "public" | "private"): string {
  return `https://${clusterId}.${kind}.sandbox.invalid:6443`;
}

function poolInPath(params: Params, place: Place): Resource {
  return (
    place.find(NODE_POOL, `${clusterInPath(params, place).id}:${params.path?.split("/")[4]}`) ??
    notFound("ErrorNodePoolNotFound", "node pool")
  );
}

function addonIn(params: Params, place: Place, name = ""): Resource {
  const addon = place.find(ADDON, `${clusterInPath(params, place).id}:${name}`);
  if (!addon) throw new Refusal("AddonNotFound", "The addon is not installed.", 404);
  return addon;
}

function tagRows({ tags }: JsonObject): Json {
  return Object.entries(objectOrEmpty(tags)).map(([key, value]) => ({ key, value }));
}

function describeCluster({ id, type, properties }: Resource): JsonObject {
  return {
    cluster_id: id,
    name: properties.name,
    cluster_type: type === MANAGED ? "ManagedKubernetes" : "Kubernetes",
    current_version: properties.version,
    vpc_id: properties.vpcId,
    tags: tagRows(properties),
    master_url: JSON.stringify({
      api_server_endpoint: properties.slbInternetEnabled ? endpointOf(id, "public") : "",
      intranet_api_server_endpoint: endpointOf(id, "private"),
    }),
    vswitch_ids: properties.vswitchIds ?? properties.masterVswitchIds,
  };
}

export const KUBERNETES_ACTIONS: Record<string, Action> = {
  DescribeClustersV1({ page_number = "1", page_size = "10" }, place) {
    const clusters = [...place.all(MANAGED), ...place.all(DEDICATED)].map(describeCluster);
    const end = Number(page_number) * Number(page_size);
    return {
      clusters: clusters.slice(end - Number(page_size), end),
      page_info: { total_count: clusters.length },
    };
  },
  DescribeClusterDetail: (params, place) => describeCluster(clusterInPath(params, place)),

  DescribeClusterNodePools(params, place) {
    const { id } = clusterInPath(params, place);
    const pools = place.all(NODE_POOL, { clusterId: id });
    return {
      nodepools: pools.map(({ properties }) => ({
        nodepool_info: { nodepool_id: properties.nodePoolId, name: properties.nodePoolName },
        scaling_group: { image_id: imageOf(properties), tags: tagRows(properties) },
      })),
    };
  },
  DescribeClusterNodePoolDetail(params, place) {
    const pool = poolInPath(params, place).properties;
    return {
      auto_scaling: { enable: objectOrEmpty(pool.scalingConfig).enable },
      scaling_group: { desired_size: pool.desiredSize && Number(pool.desiredSize) },
    };
  },

  ModifyClusterNodePool(params, place) {
    const change = jsonParam(params, "body", PoolChange);
    const pool = poolInPath(params, place);
    if ("auto_scaling" in change) {
      const { min_instances: minSize, max_instances: maxSize } = change.auto_scaling;
      refuseIf(minSize > maxSize, "InvalidParameter", "min_instances is above max_instances.");
      return { task_id: place.tenant.startTask(() => setLimits(place.tenant, pool, { minSize, maxSize })) };
    }
    const desiredSize = String(change.scaling_group.desired_size);
    refuseIf(
      objectOrEmpty(pool.properties.scalingConfig).enable,
      "InvalidParameter",
      "The autoscaler owns the size of this pool.",
    );
    return { task_id: place.tenant.startTask(() => place.tenant.update(pool, { desiredSize })) };
  },

  RemoveNodePoolNodes(params, place) {
    const pool = poolInPath(params, place);
    const ids = jsonParam(params, "instance_ids", z.array(z.string()));
    const nodes = runningIn(place, pool.id).filter(({ id }) => ids.includes(id));
    refuseIf(nodes.length < ids.length, "ErrorNodeNotFound", "A node is not in the pool.");
    const task_id = place.tenant.startTask(() => {
      if (objectOrEmpty(pool.properties.scalingConfig).enable) scaleUpLater(place.tenant, pool, nodes.length);
      else if (pool.properties.desiredSize)
        place.tenant.update(pool, {
          desiredSize: String(Number(pool.properties.desiredSize) - nodes.length),
        });
      release(place, nodes);
    });
    return { task_id };
  },

  // A check ends as a task does, so the faults that fail or hang a task do the same to it.
  RunClusterCheck(params, place) {
    jsonParam(params, "body", z.object({ type: z.enum(["ClusterUpgrade", "MasterUpgrade"]) }));
    clusterInPath(params, place);
    return { check_id: place.tenant.startTask(() => {}) };
  },
  GetClusterCheck({ path = "" }, { tenant }) {
    const check_id = path.split("/")[4] ?? "";
    const status = { running: "Running", succeeded: "Succeeded", failed: "Failed" }[tenant.task(check_id)];
    const fault = {
      name: "DeprecatedAPIs",
      level: "error",
      message: "A workload uses an API that the next version removes.",
    };
    return { check_id, status, check_items: { components: status === "Failed" ? [fault] : [] } };
  },

  UpgradeClusterNodepool(params, place) {
    const { kubernetes_version: version } = jsonParam(
      params,
      "body",
      z.object({ kubernetes_version: z.string() }),
    );
    const pool = poolInPath(params, place);
    refuseIf(
      version !== clusterInPath(params, place).properties.version,
      "InvalidParameter",
      "A pool can only get the control plane's version.",
    );
    const task_id = place.tenant.startTask(() => {
      for (const machine of runningIn(place, pool.id)) machine.software &&= { ...machine.software, version };
    });
    return { task_id };
  },

  DescribeTaskInfo({ path = "" }, { tenant }) {
    const task_id = path.split("/")[2] ?? "";
    const state = { running: "running", succeeded: "success", failed: "fail" }[tenant.task(task_id)];
    const error =
      state === "fail" ? { code: "ScalingActivityFailed", message: "The scaling group refused." } : undefined;
    return { task_id, state, error };
  },

  DescribeClusterNodes(params, place) {
    const { id } = clusterInPath(params, place);
    const nodes = runningIn(place)
      .filter(({ owner }) =>
        params.nodepool_id ? owner === `${id}:${params.nodepool_id}` : owner.startsWith(id),
      )
      .map((machine) => ({
        instance_id: machine.id,
        node_name: nodeNameOf(machine),
        node_status: "Ready",
        state: "running",
        instance_type: machine.type.id,
        instance_charge_type: chargeFields(machine).InstanceChargeType,
        image_id: machine.software?.image,
        nodepool_id: machine.owner.split(":")[1],
        creation_time: new Date(machine.startedAt).toISOString(),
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
  DescribeAddon({ path = "" }) {
    const name = path.split("/")[2] ?? "";
    return {
      name,
      install_by_default: name === "csi-plugin",
      supported_actions: ["Install", "Upgrade", "Modify", "Uninstall"],
    };
  },
  GetClusterAddonInstance: (params, place) => ({
    name: addonIn(params, place, params.path?.split("/")[4]).properties.name,
    state: "active",
  }),
  UnInstallClusterAddons(params, place) {
    const addons = jsonParam(params, "body", z.array(z.object({ name: z.string() }))).map(({ name }) =>
      addonIn(params, place, name),
    );
    const task_id = place.tenant.startTask(() => {
      for (const { id } of addons) place.tenant.remove(id);
    });
    return { task_id };
  },
  CheckServiceRole: (params, { tenant }) => ({
    roles: objectsIn(JSON.parse(required(params, "body")).roles).map(({ name }) => ({
      name,
      granted: !tenant.isFresh,
    })),
  }),
  RevokeK8sClusterKubeConfig(params, place) {
    const cluster = clusterInPath(params, place);
    place.tenant.put({
      ...cluster,
      contents: { ...cluster.contents, revocations: Number(cluster.contents?.revocations ?? 0) + 1 },
    });
    return {};
  },

  DescribeUserQuota: () => ({ cluster_quota: 50 }),
  DescribeClusterUserKubeconfig(params, place) {
    const { id, properties, contents } = clusterInPath(params, place);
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
    const kind = isPublic ? "public" : "private";
    const server =
      place.tenant.fault === "noRoute"
        ? endpointOf(id, kind)
        : `${params.origin}/kubernetes/${place.region}/${id}/${kind}`;
    const token = `${place.tenant.id}-${contents?.revocations ?? 0}-until-${expiration}`;
    const config = {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name: id, cluster: { server } }],
      users: [{ name: "sandbox", user: { token } }],
      contexts: [{ name: id, context: { cluster: id, user: "sandbox" } }],
      "current-context": id,
    };
    return { config: stringify(config), expiration };
  },
};
