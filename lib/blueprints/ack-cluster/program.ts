import { omit } from "es-toolkit";
import { type Declaration, type Program, type Ref, ref } from "@/lib/engine/program";
import type { Target } from "../blueprint";
import * as network from "../shared/network-resources";
import { ownerTags, tagMap } from "../tags";
import { asGoJson } from "./addon-config";
import * as resource from "./resources";
import type { Spec } from "./spec";

const OWN_FIELDS = [
  "kind",
  "networkPlugin",
  "vpcSource",
  "vpcCidr",
  "vpcId",
  "vswitchSource",
  "newVswitches",
  "vswitchIds",
  "masterVswitchIds",
  "loginMethod",
  "laterAddons",
] as const;

export const PLUGIN_ADDONS = { terway: "terway-eniip", flannel: "flannel" };

/** A spec lists the network plugin's addon only to give it a version or a config. */
function withPlugin(name: string, addons: Spec["addons"] = []): Spec["addons"] {
  return addons.some((addon) => addon.name === name) ? addons : [{ name }, ...addons];
}

interface Switches {
  resources: Declaration[];
  nodes: (string | Ref)[];
  pods?: (string | Ref)[];
}

function declareSwitches(spec: Spec, target: Target): Switches {
  if (!spec.newVswitches)
    return { resources: [], nodes: spec.vswitchIds ?? spec.masterVswitchIds ?? [], pods: spec.podVswitchIds };
  const tags = ownerTags(target);
  const vpc = network.vpc("vpc", { vpcName: target.name, cidrBlock: spec.vpcCidr, tags });
  const vswitch = (use: string, zoneId: string, cidrBlock: string): Declaration =>
    network.vswitch(`${use}-${zoneId}`, {
      vswitchName: `${target.name}-${use}-${zoneId}`,
      vpcId: spec.vpcId ?? ref(vpc),
      zoneId,
      cidrBlock,
      tags,
    });
  const nodes = spec.newVswitches.map(({ zoneId, cidrBlock }) => vswitch("nodes", zoneId, cidrBlock));
  const pods = spec.newVswitches.flatMap(({ zoneId, podCidrBlock }) =>
    podCidrBlock ? [vswitch("pods", zoneId, podCidrBlock)] : [],
  );
  return {
    resources: [...(spec.vpcId ? [] : [vpc]), ...nodes, ...pods],
    nodes: nodes.map((one) => ref(one)),
    pods: pods.length > 0 ? pods.map((one) => ref(one)) : undefined,
  };
}

export function program(spec: Spec, target: Target): Omit<Program, "provider"> {
  const { resources, nodes, pods } = declareSwitches(spec, target);
  const inputs = {
    ...omit(spec, OWN_FIELDS),
    name: spec.name ?? target.name,
    podVswitchIds: pods,
    addons: spec.networkPlugin && withPlugin(PLUGIN_ADDONS[spec.networkPlugin], spec.addons),
    tags: tagMap(target, spec.tags),
    // Without this flag, the provider writes the cluster's admin certificate into state.
    skipSetCertificateAuthority: true,
  };
  const { masterInstanceTypes } = spec;
  const cluster = masterInstanceTypes
    ? resource.dedicatedKubernetes("cluster", {
        ...inputs,
        masterInstanceTypes,
        masterVswitchIds: masterInstanceTypes.flatMap((_type, index) => nodes[index % nodes.length] ?? []),
      })
    : resource.managedKubernetes("cluster", { ...inputs, vswitchIds: nodes });
  const addons = (spec.laterAddons ?? []).map((addon) =>
    resource.kubernetesAddon(`addon-${addon.name}`, {
      ...addon,
      config: addon.config && asGoJson(addon.config),
      clusterId: ref(cluster),
    }),
  );
  return {
    resources: [...resources, cluster, ...addons],
    outputs: { clusterId: ref(cluster), vpcId: ref(cluster, "vpcId"), vswitchIds: [...new Set(nodes)] },
  };
}
