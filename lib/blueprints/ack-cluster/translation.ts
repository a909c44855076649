import { omit, pickBy, uniq } from "es-toolkit";
import { castArray } from "es-toolkit/compat";
import { isObject, type Json, type JsonObject, listOrEmpty, objectOrEmpty } from "@/lib/platform/json";
import { derivedFrom, NOT_GIVEN, placeholderIn } from "@/lib/spec/placeholders";
import type { Neighbours, Translation } from "../blueprint";
import { impliedLogin } from "../shared/login";
import { ALIBABA_NETWORK, findSwitch, type OwnSwitch, takeSwitch, takeVpc } from "../shared/own-network";
import { PLUGIN_ADDONS } from "./program";

/** Before version 1.212, the provider made a cluster's workers from these inputs and from `worker_*`. */
const OF_WORKERS = ["cpu_policy", "user_data", "taints"];
/** A dedicated cluster gives these inputs to its masters too. */
const OF_EVERY_NODE = [
  "password",
  "key_name",
  "kms_encrypted_password",
  "kms_encryption_context",
  "image_id",
  "install_cloud_monitor",
  "node_name_mode",
  "rds_instances",
  "runtime",
];

const split: Translation["split"] = (properties, clusterId) => {
  const {
    worker_instance_types: types,
    worker_instance_type: type,
    master_instance_types: masters,
  } = properties;
  if (castArray(types ?? type ?? []).length === 0) return undefined;
  const ofWorkers = Object.keys(properties).filter(
    (key) => OF_WORKERS.includes(key) || (key.startsWith("worker_") && key !== "worker_vswitch_ids"),
  );
  const { runtime, ...pool } = pickBy(properties, (_value, key) =>
    [...ofWorkers, ...OF_EVERY_NODE, "tags"].includes(String(key)),
  );
  const { name, version } = objectOrEmpty(castArray(runtime)[0]);
  const openRuntime = isObject(castArray(runtime)[0]) ? undefined : placeholderIn(runtime);
  return {
    type: "alicloud_cs_kubernetes_node_pool",
    suffix: "workers",
    rest: omit(properties, [...ofWorkers, ...(masters ? ["worker_vswitch_ids"] : OF_EVERY_NODE)]),
    properties: {
      ...pool,
      cluster_id: clusterId,
      worker_vswitch_ids: properties.worker_vswitch_ids ?? properties.vswitch_ids,
      runtime_name: openRuntime ?? name,
      runtime_version: openRuntime ?? version,
    },
  };
};

function pluginOf(row: Json): string | undefined {
  return Object.entries(PLUGIN_ADDONS).find(([, name]) => name === objectOrEmpty(row).name)?.[0];
}

/** The network plugin is a field of its own. Its addon stays only to carry a version or a config. */
function impliedPlugin({ addons, laterAddons, podVswitchIds, podCidr }: JsonObject): JsonObject {
  const rows = [...listOrEmpty(addons), ...listOrEmpty(laterAddons)];
  const plugins = rows.filter((row) => pluginOf(row) && String(objectOrEmpty(row).disabled) !== "true");
  const [named, another] = uniq(plugins.map(pluginOf));
  const open = placeholderIn(
    [addons ?? null].flat().map((row) => (isObject(row) ? (row.name ?? null) : row)),
  );
  const byRanges = Boolean(podVswitchIds) === Boolean(podCidr) ? undefined : podCidr ? "flannel" : "terway";
  if (another) return { networkPlugin: NOT_GIVEN };
  const { name, version, config }: JsonObject = Object.assign({}, ...plugins);
  const others = (list: Json | undefined, ...more: Json[]): Json | undefined => {
    const kept = [...[list ?? []].flat().filter((row) => !pluginOf(row)), ...more];
    return kept.length > 0 ? kept : undefined;
  };
  return {
    networkPlugin: named ?? byRanges ?? (open ? derivedFrom(open) : NOT_GIVEN),
    addons: version || config ? others(addons, { name, version, config }) : others(addons),
    laterAddons: others(laterAddons),
  };
}

/** Finds the vSwitches only if the file creates every one of them. */
function ownSwitches(ids: Json | undefined, neighbours: Neighbours): OwnSwitch[] | undefined {
  const found = uniq([ids ?? []].flat()).map((id) => findSwitch(neighbours, ALIBABA_NETWORK, id));
  return found.every((one) => one !== undefined) ? found : undefined;
}

/** A new network has a node vSwitch and a pod vSwitch in each zone. Masters take the zones in turn. */
function ownNetwork(values: JsonObject, neighbours: Neighbours): JsonObject | undefined {
  const { vswitchIds, masterVswitchIds, podVswitchIds } = values;
  const nodes = ownSwitches(masterVswitchIds ?? vswitchIds, neighbours);
  const pods = ownSwitches(podVswitchIds, neighbours);
  const [first] = nodes ?? [];
  if (!nodes || !pods || !first || [...nodes, ...pods].some(({ vpcId }) => vpcId !== first.vpcId))
    return undefined;
  if (listOrEmpty(masterVswitchIds).some((id, index) => id !== nodes[index % nodes.length]?.id))
    return undefined;

  const spare = pods.filter((pod) => !nodes.some(({ id }) => id === pod.id));
  const newVswitches = nodes.map((node) => {
    const index = spare.findIndex(({ zoneId }) => zoneId === node.zoneId);
    const [pod] = index < 0 ? [] : spare.splice(index, 1);
    for (const one of pod ? [node, pod] : [node]) takeSwitch(neighbours, one);
    return { zoneId: node.zoneId, cidrBlock: node.cidrBlock, podCidrBlock: pod?.cidrBlock };
  });
  const vpc = takeVpc(neighbours, ALIBABA_NETWORK, first.vpcId, "vswitchSource");
  return {
    ...vpc,
    newVswitches,
    vswitchIds: undefined,
    masterVswitchIds: undefined,
    podVswitchIds: undefined,
  };
}

export const translation: Translation = {
  moves: { worker_vswitch_ids: "vswitchIds", name_prefix: "name" },
  // These are the defaults of the two resources' schemas.
  defaults: {
    newNatGateway: true,
    slbInternetEnabled: true,
    nodeCidrMask: 24,
    masterInstanceChargeType: "PostPaid",
    masterPeriodUnit: "Month",
    masterPeriod: 1,
    masterAutoRenewPeriod: 1,
    masterDiskCategory: "cloud_efficiency",
    masterDiskSize: 40,
  },
  neighbours: [ALIBABA_NETWORK.vpc, ALIBABA_NETWORK.vswitch],
  split,
  implied: (values, _properties, neighbours) => ({
    ...(ownNetwork(values, neighbours) ??
      (values.vswitchIds || values.masterVswitchIds
        ? { vpcSource: "existing", vswitchSource: "existing" }
        : {})),
    ...(values.kind ? impliedLogin(values) : { kind: "managed" }),
    ...impliedPlugin(values),
  }),
};
