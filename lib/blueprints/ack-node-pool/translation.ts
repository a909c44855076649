import { castArray } from "es-toolkit/compat";
import { isObject, type Json, type JsonObject, objectOrEmpty, objectsIn } from "@/lib/platform/json";
import { onceKnown, pending } from "@/lib/spec/placeholders";
import type { Translation } from "../blueprint";
import { impliedLogin } from "../shared/login";

/** The API nests in these sections what the provider keeps at the top level. */
const SECTIONS = ["nodepool_info", "scaling_group", "kubernetes_config", "node_config", "upgrade_config"];

/** Older providers made a cluster's workers from these inputs. */
const WORKER_MOVES: Translation["moves"] = {
  worker_vswitch_ids: "vswitchIds",
  worker_instance_types: "instanceTypes",
  worker_number: "desiredSize",
  worker_disk_category: "systemDiskCategory",
  worker_disk_size: "systemDiskSize",
  worker_disk_performance_level: "systemDiskPerformanceLevel",
  worker_disk_snapshot_policy_id: "systemDiskSnapshotPolicyId",
  worker_data_disks: "dataDisks",
  worker_instance_charge_type: "instanceChargeType",
  worker_period: "period",
  worker_period_unit: false,
  worker_auto_renew: "autoRenew",
  worker_auto_renew_period: "autoRenewPeriod",
};

/** The provider's block autoscales unless it says otherwise, and the API's block only if it says so. */
function sizingOf(values: JsonObject, properties: JsonObject): Json {
  const { auto_scaling: ofApi, scaling_config: ofTerraform, scalingConfig = ofTerraform } = properties;
  const [block] = castArray(ofApi ?? scalingConfig ?? []);
  const enable = isObject(block) ? (block.enable ?? !ofApi) : (block ?? false);
  if (String(enable) === "true") return "autoscaling";
  const unsure = values.desiredSize === undefined ? undefined : values.instances;
  return onceKnown([enable, unsure ?? null], () => (values.instances ? "attached" : "fixed"));
}

/** A pool's term is in months, so one in another unit cannot be carried over. */
function termOf({ period }: JsonObject, properties: JsonObject): JsonObject {
  const { period_unit: ofPool, worker_period_unit: ofWorkers, periodUnit, scaling_group: group } = properties;
  const unit = ofPool || ofWorkers || periodUnit || objectOrEmpty(group).period_unit || "Month";
  return unit === "Month" || !period
    ? {}
    : { period: onceKnown(unit, () => pending(`period_unit = "${unit}"`)) };
}

function isPool(body: JsonObject): boolean {
  return SECTIONS.some((section) => section in body);
}

export const translation: Translation = {
  /** Finds a `CreateClusterNodePool` body, bare or beside its cluster's id, or the pools in a reply. */
  bodiesIn(document) {
    const { ClusterId, cluster_id: clusterId = ClusterId, body, nodepools } = document;
    const bodies: [string, JsonObject][] = [
      ["", document],
      ["body", { clusterId, ...objectOrEmpty(body) }],
      ...objectsIn(nodepools ?? objectOrEmpty(body).nodepools).map((pool, index): [string, JsonObject] => [
        `nodepools.${index}`,
        pool,
      ]),
    ];
    return Object.fromEntries(bodies.filter(([, one]) => isPool(one)));
  },
  moves: {
    ...Object.fromEntries(SECTIONS.map((section) => [section, ""])),
    name: "nodePoolName",
    count: "desiredSize",
    node_count: "desiredSize",
    auto_scaling: "scalingConfig",
    "auto_scaling.enable": false,
    "scaling_config.enable": false,
    period_unit: false,
    min_instances: "minSize",
    max_instances: "maxSize",
    enable: "enabled",
    key_pair: "keyName",
    login_password: "password",
    security_group_id: "securityGroupIds",
    system_disk_kms_key_id: "systemDiskKmsKey",
    cms_enabled: "installCloudMonitor",
    runtime: "runtimeName",
    disk_name: "name",
    rollout_policy: "rollingPolicy",
    keep_instance_name: null,
    ...WORKER_MOVES,
  },
  // These defaults come from the provider's schema, or else from its docs or CreateClusterNodePool's.
  defaults: {
    instanceChargeType: "PostPaid",
    autoRenewPeriod: 1,
    multiAzPolicy: "PRIORITY",
    "scalingConfig.minSize": 0,
    "dataDisks.category": "cloud_efficiency",
    "taints.effect": "NoSchedule",
    "management.enable": true,
  },
  implied(values, properties) {
    const sizing = sizingOf(values, properties);
    return {
      ...impliedLogin(values, "none"),
      ...termOf(values, properties),
      sizing,
      ...(sizing === "fixed" && {
        desiredSize: values.desiredSize ?? objectOrEmpty(properties.status).total_nodes,
      }),
    };
  },
};
