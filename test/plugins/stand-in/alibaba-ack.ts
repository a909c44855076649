import { omit, pick } from "es-toolkit";
import { refuseIf } from "@/lib/sandbox/refusal";
import { type Kind, newId, patch } from "./account";
import { REGION, RESOURCE_GROUP, SWITCH } from "./alibaba-network";

// From the models of the SDK cs-20151215, and for a dedicated cluster those of denverdino/aliyungo.

const CLUSTER: Kind = { missing: ["ErrorClusterNotFound", 404], name: "name" };
const ADDON: Kind = { missing: ["AddonNotFound", 404] };
const POOL: Kind = {
  missing: ["ErrorNodePoolNotFound", 404],
  name: "nodepool_info.name",
  // ModifyClusterNodePool changes the scaling configuration. With `update_nodes`, labels and taints reach `nodes`.
  forNewNodes: /^(scaling_group\.(?!desired_size|scaling_policy|rds_instances)|kubernetes_config\.)/,
  onNodes: (path) => path.replace(/^\w+/, "nodes"),
};

export const ADMIN_KEY = btoa("The admin's planted key");

const words = (text) => text.split(/\s+/);
const task = (more = {}) => ({ task_id: newId("T-"), ...more });

const CHANGEABLE =
  words(`deletion_protection resource_group_id maintenance_window operation_policy vswitch_ids
  timezone security_group_id`);
const SHOWN = words(
  "name cluster_type cluster_spec profile service_cidr proxy_mode ip_stack cluster_domain auto_mode",
);

/** A dedicated cluster's masters are shown only as the parameters of its template. */
const PARAMETERS = {
  MasterVSwitchIds: "master_vswitch_ids",
  MasterInstanceTypes: "master_instance_types",
  MasterSystemDiskCategory: "master_system_disk_category",
  MasterSystemDiskSize: "master_system_disk_size",
  MasterSystemDiskPerformanceLevel: "master_system_disk_performance_level",
  MasterSnapshotPolicyId: "master_system_disk_snapshot_policy_id",
  MasterInstanceChargeType: "master_instance_charge_type",
  MasterAutoRenew: "master_auto_renew",
  MasterAutoRenewPeriod: "master_auto_renew_period",
  MasterPeriod: "master_period",
  MasterPeriodUnit: "master_period_unit",
  MasterImageId: "image_id",
  MasterKeyPair: "key_pair",
  CloudMonitorFlags: "cloud_monitor_flags",
  SSHFlags: "ssh_flags",
  NodeNameMode: "node_name_mode",
  ProxyMode: "proxy_mode",
  ServiceCIDR: "service_cidr",
  ContainerCIDR: "container_cidr",
};

function createCluster(account, input) {
  for (const id of input.vswitch_ids ?? input.master_vswitch_ids) account.get(SWITCH, id);
  const taken = account.all(CLUSTER).some(({ name }) => name === input.name);
  refuseIf(taken, "ClusterNameAlreadyExist", `The cluster name ${input.name} exists.`);
  const cluster_id = newId("c");
  const defaults = {
    cluster_id,
    region_id: REGION,
    state: "running",
    cluster_spec: "ack.standard",
    profile: "Default",
    proxy_mode: "ipvs",
    ip_stack: "ipv4",
    timezone: "Asia/Shanghai",
    deletion_protection: false,
    resource_group_id: RESOURCE_GROUP,
    security_group_id: newId("sg-"),
    current_version: input.kubernetes_version || "1.32.1-aliyun.1",
    vpc_id: input.vpcid,
    vswitch_ids: input.master_vswitch_ids,
    container_cidr: input.container_cidr,
    node_cidr_mask: input.container_cidr && input.node_cidr_mask,
    tags: input.tags ?? [],
    master_url: JSON.stringify({
      api_server_endpoint: input.endpoint_public_access ? "https://203.0.113.1:6443" : "",
      intranet_api_server_endpoint: "https://10.0.0.1:6443",
    }),
    parameters: Object.fromEntries(
      Object.entries(PARAMETERS).flatMap(([name, key]) => (key in input ? [[name, String(input[key])]] : [])),
    ),
    meta_data: {
      Capabilities: {
        PublicSLB: Boolean(input.endpoint_public_access),
        NodeCIDRMask: input.node_cidr_mask,
        EncryptionKMSKeyId: input.encryption_provider_key,
      },
      RRSAConfig: { enabled: Boolean(input.enable_rrsa) },
      ExtraCertSAN: input.custom_san ? input.custom_san.split(",") : null,
    },
    logs: {
      log_ttl: input.controlplane_log_ttl,
      log_project: input.controlplane_log_project,
      components: input.controlplane_log_components ?? [],
    },
    audit: {
      audit_enabled: input.audit_log_config?.enabled ?? false,
      sls_project_name: input.audit_log_config?.sls_project_name,
    },
    pod_vswitch_ids: input.pod_vswitch_ids,
  };
  const given = Object.entries(pick(input, [...SHOWN, ...CHANGEABLE])).filter(([, value]) => value !== "");
  account.add(CLUSTER, cluster_id, patch(defaults, Object.fromEntries(given)));
  return task({ cluster_id });
}

/** The stand-in keeps what other calls show in the same object. */
const shown = (cluster) => ({
  ...omit(cluster, ["logs", "audit", "pod_vswitch_ids"]),
  meta_data: JSON.stringify(cluster.meta_data),
});

const reading = (answer) => (account, _query, id) => answer(account.get(CLUSTER, id), account);
const changing = (changesOf) => (account, input, id) => {
  patch(account.get(CLUSTER, id), changesOf(input));
  return task({ cluster_id: id });
};
const poolOf = (account, id, poolId) => account.get(CLUSTER, id) && account.get(POOL, `${id}:${poolId}`);
const addonOf = (account, id, name) => account.get(CLUSTER, id) && account.get(ADDON, `${id}:${name}`);
const changingPool = (changesOf) => (account, input, id, poolId) => {
  const pool = poolOf(account, id, poolId);
  patch(pool, changesOf(input, pool));
  return task({ nodepool_id: poolId });
};

const POOL_PARTS =
  words(`nodepool_info scaling_group auto_scaling kubernetes_config management node_config tee_config
  auto_mode eflo_node_group`);

function createPool(account, input, id) {
  const { security_group_id } = account.get(CLUSTER, id);
  for (const vswitchId of input.scaling_group.vswitch_ids) account.get(SWITCH, vswitchId);
  const taken = account
    .all(POOL, id)
    .some(({ nodepool_info }) => nodepool_info.name === input.nodepool_info.name);
  refuseIf(taken, "NodePoolNameAlreadyExist", "The node pool name exists.");
  const nodepool_id = newId("np");
  const defaults = {
    nodepool_info: { nodepool_id, type: "ess", resource_group_id: RESOURCE_GROUP },
    status: { state: "active", total_nodes: 0 },
    auto_scaling: { enable: false, type: "cpu" },
    kubernetes_config: {
      runtime: "containerd",
      runtime_version: "1.6.36",
      cpu_policy: "none",
      node_name_mode: "nodeip",
    },
    management: { enable: false },
    tee_config: { tee_enable: false },
    scaling_group: {
      scaling_group_id: newId("asg-"),
      security_group_id,
      security_group_ids: [security_group_id],
      image_id: "aliyun_3_x64_20G_container_optimized_alibase_20250117.vhd",
      ram_role_name: "KubernetesWorkerRole",
      scaling_policy: "release",
      spot_strategy: "NoSpot",
    },
  };
  account.add(POOL, `${id}:${nodepool_id}`, patch(defaults, pick(input, POOL_PARTS)), id);
  return task({ nodepool_id });
}

const KUBECONFIG = {
  clusters: [
    {
      name: "kubernetes",
      cluster: { server: "https://10.0.0.1:6443", "certificate-authority-data": "Q0E=" },
    },
  ],
  users: [{ name: "admin", user: { "client-certificate-data": "Q0VSVA==", "client-key-data": ADMIN_KEY } }],
};

export const ACK = {
  "GET /tasks/:id": (_account, _query, task_id) => ({ task_id, state: "success" }),
  "POST /clusters": createCluster,
  "GET /api/v1/clusters"(account) {
    const clusters = account.all(CLUSTER).map(shown);
    return { clusters, page_info: { total_count: clusters.length } };
  },
  "GET /clusters/:id": reading(shown),
  "DELETE /clusters/:id"(account, _input, id) {
    refuseIf(
      account.get(CLUSTER, id).deletion_protection,
      "ErrorClusterDeletionProtection",
      "It is protected.",
    );
    account.remove(CLUSTER, id);
    return task({ cluster_id: id });
  },
  "PUT /api/v2/clusters/:id": changing((input) => ({
    ...pick(input, CHANGEABLE),
    name: input.cluster_name,
    meta_data: {
      RRSAConfig: { enabled: input.enable_rrsa },
      ExtraCertSAN: input.api_server_custom_cert_sans?.subject_alternative_names.filter(Boolean),
    },
  })),
  "POST /clusters/:id/tags": changing((tags) => ({ tags })),
  "POST /api/v2/clusters/:id/upgrade": changing(({ next_version }) => ({ current_version: next_version })),
  "POST /clusters/:id/migrate": changing(({ spec }) => ({ cluster_spec: spec })),
  "GET /clusters/:id/controlplanelog": reading(({ logs }) => logs),
  "PUT /clusters/:id/controlplanelog": changing((logs) => ({ logs })),
  "GET /clusters/:id/audit": reading(({ audit }) => audit),
  "PUT /clusters/:id/audit_log": changing(({ disable, sls_project_name }) => ({
    audit: { audit_enabled: !disable, sls_project_name },
  })),
  "PUT /clusters/:id/kms": changing(({ disable_encryption, kms_key_id }) => ({
    meta_data: { Capabilities: { DisableEncryption: disable_encryption, EncryptionKMSKeyId: kms_key_id } },
  })),
  "GET /clusters/:id/resources": reading(() => [{ resource_type: "SLB", instance_id: "lb-1" }]),
  "GET /clusters/:id/nodes": reading(() => ({ nodes: [], page: { total_count: 0 } })),
  "GET /k8s/:id/user_config": reading(() => ({ config: JSON.stringify(KUBECONFIG) })),
  "DELETE /k8s/:id/certs": reading(() => ({})),

  "GET /addons/:name": (_account, { version }, name) => ({
    name,
    version: version || "v1.0.0",
    supported_actions: ["Install", "Upgrade", "Modify", "Uninstall"],
  }),
  "GET /clusters/:id/addon_instances/:name": (account, _query, id, name) => addonOf(account, id, name),
  "POST /clusters/:id/components/install"(account, [{ name, version, config }], id) {
    account.get(CLUSTER, id);
    account.add(ADDON, `${id}:${name}`, { name, version: version || "v1.0.0", config, state: "active" }, id);
    return task();
  },
  "POST /clusters/:id/components/upgrade"(account, [{ component_name, next_version, config }], id) {
    patch(addonOf(account, id, component_name), { version: next_version, config });
    return task();
  },
  "POST /clusters/:id/components/:name/config"(account, { config }, id, name) {
    patch(addonOf(account, id, name), { config });
    return task();
  },
  "POST /clusters/:id/components/uninstall"(account, [{ name }], id) {
    account.remove(ADDON, `${id}:${name}`);
    return task();
  },

  "POST /clusters/:id/nodepools": createPool,
  "GET /clusters/:id/nodepools": reading(({ cluster_id }, account) => ({
    nodepools: account.all(POOL, cluster_id),
  })),
  "GET /clusters/:id/nodepools/:pool": (account, _query, id, poolId) => poolOf(account, id, poolId),
  "PUT /clusters/:id/nodepools/:pool": changingPool((input) => ({
    ...pick(input, POOL_PARTS),
    nodes: input.update_nodes ? pick(input.kubernetes_config ?? {}, ["labels", "taints"]) : undefined,
  })),
  "PUT /clusters/:id/nodepools/:pool/node_config": changingPool(
    ({ kubelet_config, containerd_config }, pool) => {
      // The containerd settings are given whole, and so is each of the kubelet's that is a map.
      if (containerd_config) delete pool.node_config?.containerd_config;
      for (const name of Object.keys(kubelet_config ?? {}))
        delete pool.node_config?.kubelet_configuration?.[name];
      return { node_config: { kubelet_configuration: kubelet_config, containerd_config } };
    },
  ),
  "POST /clusters/:id/nodepools/:pool/upgrade": changingPool(() => ({})),
  "POST /clusters/:id/nodepools/:pool/attach": changingPool(({ instances }) => ({ nodes: { instances } })),
  "DELETE /clusters/:id/nodepools/:pool"(account, _input, id, poolId) {
    poolOf(account, id, poolId);
    account.remove(POOL, `${id}:${poolId}`);
    return task();
  },
};
