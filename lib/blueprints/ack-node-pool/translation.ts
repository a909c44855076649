import { castArray } from "es-toolkit/compat";
import { type JsonObject, objectOrEmpty, objectsIn } from "@/lib/platform/json";
import type { Translation } from "../blueprint";
import { impliedLogin } from "../shared/login";
/** The API groups what the provider keeps side by side. */
const SECTIONS = ["nodepool_info", "scaling_group", "kubernetes_config", "node_config", "upgrade_config"];

function isPool(body: JsonObject): boolean {
  return SECTIONS.some((section) => section in body);
}

export const translation: Translation = {
  /** The body of `CreateClusterNodePool`, bare or beside its cluster's id, and the replies that describe pools. */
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
    period_unit: (unit) => (unit === "Month" ? {} : { unit }),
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
  },
  implied(values, { auto_scaling: ofApi, scaling_config: ofTerraform, scalingConfig = ofTerraform, status }) {
    const [ofProvider] = castArray(scalingConfig ?? []);
    // The provider's block scales unless it says otherwise, and the API's only if it says so.
    const scales = ofApi
      ? String(objectOrEmpty(ofApi).enable) === "true"
      : ofProvider && String(objectOrEmpty(ofProvider).enable) !== "false";
    const sizing = scales ? "autoscaling" : values.instances ? "attached" : "fixed";
    return {
      ...impliedLogin(values),
      sizing,
      ...(sizing === "fixed" && { desiredSize: values.desiredSize ?? objectOrEmpty(status).total_nodes }),
    };
  },
};
