import { compact, flatMapAsync, union } from "es-toolkit";
import { subrange } from "@/lib/spec/cidr";
import type { DiagramNode } from "../blueprint";
import { defineBlueprint } from "../define";
import { sourceOf } from "../fleet";
import { ACK_NEEDS, kubeconfigHint } from "../shared/ack";
import { loginMethodOf } from "../shared/login";
import { vpcDiagram } from "../shared/network";
import { vpc, vswitch } from "../shared/network-resources";
import { proposeRanges } from "../shared/own-switches";
import { program } from "./program";
import { dedicatedKubernetes, kubernetesAddon, managedKubernetes } from "./resources";
import { capacity, check, masterMachines, rules } from "./rules";
import { schema, steps } from "./spec";
import { translation } from "./translation";
import { upgradedTo } from "./versions";

const SUGGESTED_ZONES = 3;

const unread = ["skipSetCertificateAuthority"];
const excluded = {
  userCa: "It names a file on the machine that runs the engine.",
  skipSetCertificateAuthority: "Always true, which keeps the admin certificate out of state.",
};

export const blueprint = defineBlueprint({
  cloud: "alibaba",
  change: "replace",
  schema,
  steps,
  resourceTypes: [vpc, vswitch, managedKubernetes, dedicatedKubernetes, kubernetesAddon],
  rules,
  check,
  capacity,
  program,
  presets: {
    production: { kind: "managed", clusterSpec: "ack.pro.small", networkPlugin: "terway" },
    trial: { kind: "managed", clusterSpec: "ack.standard", networkPlugin: "flannel" },
  },
  coverage: [
    {
      type: managedKubernetes.type,
      terraform: "alicloud_cs_managed_kubernetes",
      unread,
      excluded: {
        ...excluded,
        namePrefix: "The cluster has the deployment's name, or the one given.",
        zoneIds: "It makes ACK create a network that no stack owns. Slipway creates the network itself.",
        "controlPlaneEndpointsConfig.loadBalancersConfigs.endpoint": "The cloud assigns it.",
      },
    },
    {
      type: dedicatedKubernetes.type,
      terraform: "alicloud_cs_kubernetes",
      given: { kind: "dedicated" },
      unread,
      excluded,
    },
    {
      type: kubernetesAddon.type,
      terraform: "alicloud_cs_kubernetes_addon",
      renamed: { "": "laterAddons" },
      excluded: { clusterId: "It is the deployment's own cluster." },
    },
  ],

  translation,
  adoption: {
    list: "ackClusters",
    resources({ value, facts }) {
      const { type } = facts?.clusterType === "Kubernetes" ? dedicatedKubernetes : managedKubernetes;
      return [{ name: "cluster", type, id: value }];
    },
    spec: ({ masterInstanceTypes, keyName }) => ({
      vpcSource: "existing",
      kind: masterInstanceTypes ? "dedicated" : "managed",
      loginMethod: loginMethodOf(keyName),
    }),
  },

  /** Nodes share the first eighth of the VPC, and each zone's pods get an eighth of their own. */
  async suggest({ vpcCidr, vpcId, vswitchSource, newVswitches }, catalog) {
    if (newVswitches || !(vpcCidr || vswitchSource === "new")) return {};
    const zones = (await catalog.list({ list: "zones" })).slice(-SUGGESTED_ZONES);
    if (!vpcCidr) {
      const lengths = zones.flatMap(() => [22, 20]);
      const free = vpcId ? await proposeRanges(vpcId, lengths, catalog) : [];
      const rows = zones.flatMap(({ value: zoneId }, index) => {
        const [cidrBlock, podCidrBlock] = free.slice(2 * index);
        return cidrBlock && podCidrBlock ? [{ zoneId, cidrBlock, podCidrBlock }] : [];
      });
      return rows.length > 0 ? { newVswitches: rows } : {};
    }
    return {
      newVswitches: zones.map(({ value: zoneId }, index) => ({
        zoneId,
        cidrBlock: subrange(vpcCidr, 6, index),
        podCidrBlock: subrange(vpcCidr, 3, index + 1),
      })),
    };
  },

  price: async (spec, catalog) =>
    compact([
      ...(await masterMachines(spec, catalog)).map((machine) => ({ label: "master", quantity: 1, machine })),
      spec.clusterSpec?.startsWith("ack.pro") && {
        label: "controlPlane",
        quantity: 1,
        resources: ["cluster"],
        machine: { kind: "controlPlane" as const, instanceType: spec.clusterSpec },
      },
      { label: "apiLoadBalancer", byUsage: true },
      spec.newNatGateway && { label: "natGateway", byUsage: true },
      spec.slbInternetEnabled && { label: "elasticIp", byUsage: true },
    ]),

  diagram(spec) {
    const made = spec.newVswitches?.map(({ zoneId, cidrBlock, podCidrBlock }): DiagramNode => ({
      label: "zone",
      kind: "area",
      detail: [zoneId, cidrBlock, podCidrBlock].filter(Boolean).join(" "),
    }));
    const used = union(spec.vswitchIds ?? spec.masterVswitchIds ?? [], spec.podVswitchIds ?? []).map(
      (id): DiagramNode => ({ label: "vswitch", kind: "area", detail: id, existing: true }),
    );
    const nat: DiagramNode[] = spec.newNatGateway ? [{ label: "natGateway", kind: "guard" }] : [];
    const controlPlane: DiagramNode = {
      label: spec.slbInternetEnabled ? "publicControlPlane" : "controlPlane",
      kind: "node",
      count: spec.masterInstanceTypes?.length,
      detail: spec.version ?? spec.clusterSpec,
    };
    return [vpcDiagram(spec, [controlPlane, ...nat, ...(made ?? used)])];
  },

  // The cluster's fleet is its masters, because each node pool has a fleet of its own.
  fleet: ({ masterInstanceTypes: masters = [] }, resources) => ({
    source: sourceOf("ackMasters", resources, /^cluster$/),
    wanted: masters.length,
    onDemand: (running) => running,
    spotTypes: {},
  }),
  workload: "pools",
  upgradedTo,
  builtOn: ({ vpcId }) => ({ vpcSource: "existing", vpcId, vswitchSource: "new" }),
  migrations: [(spec) => (spec.vpcSource === "existing" ? { vswitchSource: "existing", ...spec } : spec)],

  limits: ({ masterInstanceTypes = [], slbInternetEnabled, enableSsh }) => ({
    instanceTypes: masterInstanceTypes,
    maxNodes: masterInstanceTypes.length,
    exposed: compact([slbInternetEnabled && "slbInternetEnabled", enableSsh && "enableSsh"]),
  }),
  occupants: (resourceIds, catalog) =>
    flatMapAsync(resourceIds, (clusterId) => catalog.list({ list: "ackNodePools", params: { clusterId } })),

  needs: () => [...ACK_NEEDS, "quota:ackClusters"],
  loginGaps: ({ slbInternetEnabled, imported }) =>
    slbInternetEnabled || imported ? [] : ["privateEndpoint"],
  cloudOwned: ({ operationPolicy, timezone }) => [
    ...(operationPolicy?.clusterAutoUpgrade.enabled ? ["version"] : []),
    // The provider would try for ever to clear a time zone that the cloud has filled in.
    ...(timezone ? [] : ["timezone"]),
  ],

  connect: async (_spec, { clusterId }, catalog) => [
    await kubeconfigHint(String(clusterId), catalog),
    { label: "addPool", next: "ack-node-pool" },
  ],
});
