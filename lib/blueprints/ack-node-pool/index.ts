import { compact, omit, uniq } from "es-toolkit";
import { isSpot } from "@/lib/clouds/billing";
import { ref } from "@/lib/engine/program";
import { objectOrEmpty } from "@/lib/platform/json";
import { shellWord } from "@/lib/platform/shell";
import type { DiagramNode } from "../blueprint";
import { defineBlueprint } from "../define";
import { ACK_NEEDS, kubeconfigHint } from "../shared/ack";
import { loginMethodOf } from "../shared/login";
import { vswitch } from "../shared/network-resources";
import { proposeRanges } from "../shared/own-switches";
import { findOption } from "../shared/sources";
import { ownerTags, tagMap } from "../tags";
import { advisable, fleet } from "./fleet";
import { migrations } from "./migrations";
import { withMount } from "./mount";
import { price, workerNodes } from "./price";
import { nodePool } from "./resources";
import { check, rules } from "./rules";
import { schema, steps } from "./spec";
import { translation } from "./translation";
import { upgradedInputs } from "./upgrade";

export const blueprint = defineBlueprint({
  cloud: "alibaba",
  change: "update",
  changeByStep: { nodes: "newNodes", supply: "newNodes", disks: "newNodes", system: "newNodes" },
  schema,
  steps,
  resourceTypes: [vswitch, nodePool],
  migrations,
  rules,
  check,
  price,
  fleet,
  advisable,
  translation,
  presets: {
    steady: {
      sizing: "fixed",
      desiredSize: 2,
      instanceTypes: ["ecs.g7.xlarge", "ecs.g8i.xlarge"],
      spotStrategy: "NoSpot",
    },
    spot: {
      sizing: "autoscaling",
      scalingConfig: { minSize: 1, maxSize: 20, type: "spot" },
      instanceTypes: ["ecs.c7.2xlarge", "ecs.c8a.2xlarge", "ecs.c8i.2xlarge"],
      spotStrategy: "SpotAsPriceGo",
      multiAzPolicy: "COST_OPTIMIZED",
      onDemandBaseCapacity: 1,
      onDemandPercentageAboveBaseCapacity: 0,
      compensateWithOnDemand: true,
      spotInstanceRemedy: true,
    },
    gpu: {
      sizing: "autoscaling",
      scalingConfig: { minSize: 0, maxSize: 4, type: "gpu" },
      instanceTypes: ["ecs.gn7i-c16g1.4xlarge"],
      spotStrategy: "NoSpot",
      taints: [{ key: "nvidia.com/gpu", effect: "NoSchedule" }],
    },
  },
  coverage: [
    {
      type: nodePool.type,
      terraform: "alicloud_cs_kubernetes_node_pool",
      excluded: {
        periodUnit: "Month is the only unit.",
        "scalingConfig.enable": "It follows the `sizing` field.",
        keepInstanceName: "The provider reads false as unset, so attached instances always keep their names.",
        "kubeletConfiguration.serverTlsBootstrap": "The provider never sends it.",
      },
    },
  ],

  adoption: {
    list: "ackNodePools",
    resources: ({ value }) => [{ name: "node-pool", type: nodePool.type, id: value }],
    spec: ({ keyName, scalingConfig }) => ({
      loginMethod: loginMethodOf(keyName),
      sizing: String(objectOrEmpty(scalingConfig).enable) === "true" ? "autoscaling" : "fixed",
    }),
  },

  limits: ({ instanceTypes = [], instancePatterns = [], scalingConfig, desiredSize, instances }) => ({
    instanceTypes: [
      ...instanceTypes,
      ...instancePatterns.flatMap(({ instanceTypeFamilies = [] }) => instanceTypeFamilies),
    ],
    anyType: instancePatterns.some(({ instanceTypeFamilies }) => !instanceTypeFamilies),
    maxNodes: scalingConfig?.maxSize ?? desiredSize ?? instances?.length ?? 0,
  }),
  cloudOwned: ({ sizing }) => [
    ...(sizing === "autoscaling" ? ["desiredSize"] : []),
    // The cloud keeps these values when the nodes no longer get an address.
    "scalingConfig.eipBandwidth",
    "scalingConfig.eipInternetChargeType",
    // The state of a pool made from a version 1 spec can hold this, and removing it would change nothing.
    "kubeletConfiguration.serverTlsBootstrap",
  ],
  workload: "pods",
  workerNodes,
  // Without renewal, the whole pool would stop after a month.
  subscribed: ({ sizing, spotStrategy }) =>
    sizing === "fixed" && !isSpot(spotStrategy)
      ? { instanceChargeType: "PrePaid" as const, period: 1 as const, autoRenew: true }
      : undefined,
  sizeField: ({ sizing, desiredSize }) =>
    sizing === "fixed" && desiredSize !== undefined ? "desiredSize" : undefined,
  builtOn: ({ clusterId }) => ({ clusterId }),

  async suggest({ clusterId, vswitchIds, ownVswitches }, catalog) {
    const cluster = vswitchIds ? undefined : await findOption(catalog, "ackClusters", clusterId);
    if (!cluster?.facts?.vswitchIds) return {};
    const ids = uniq(String(cluster.facts.vswitchIds).split(","));
    if (!ownVswitches) return { vswitchIds: ids };

    // The pool's pods need vSwitches too, so the pool stays in the cluster's zones.
    const vpcId = String(cluster.facts.vpcId);
    const switches = await catalog.list({ list: "vswitches", params: { vpcId } });
    const zones = uniq(
      switches.filter(({ value }) => ids.includes(value)).map(({ facts }) => String(facts?.zoneId)),
    );
    const lengths = zones.map(() => 24);
    const free = await proposeRanges(vpcId, lengths, catalog);
    return {
      vpcId,
      newVswitches: compact(zones.map((zoneId, index) => free[index] && { zoneId, cidrBlock: free[index] })),
    };
  },

  program(spec, target) {
    const fixed = spec.sizing === "fixed";
    const switches = (spec.newVswitches ?? []).map(({ zoneId, cidrBlock }) =>
      vswitch(`nodes-${zoneId}`, {
        vswitchName: `${target.name}-${zoneId}`,
        vpcId: spec.vpcId,
        zoneId,
        cidrBlock,
        tags: ownerTags(target),
      }),
    );
    const pool = nodePool(
      "node-pool",
      {
        // An autoscaling pool has no `desiredSize`, so no edit can reset the size that the autoscaler chose.
        ...omit(spec, ["loginMethod", "sizing", "ownVswitches", "vpcId", "newVswitches", "sharedStorage"]),
        vswitchIds: spec.vswitchIds ?? switches.map((one) => ref(one)),
        userData: spec.sharedStorage ? withMount(spec.sharedStorage, spec.userData) : spec.userData,
        nodePoolName: spec.nodePoolName ?? target.name,
        // Leaving the block out would not turn autoscaling off.
        scalingConfig: fixed
          ? { enable: false }
          : spec.scalingConfig && { ...spec.scalingConfig, enable: true },
        ...upgradedInputs(spec),
        periodUnit: spec.period ? "Month" : undefined,
        tags: tagMap(target, spec.tags),
      },
      // The cloud gives every pool a type of scaling, and the provider would plan to take it away.
      {
        ignoreChanges:
          fixed || (spec.scalingConfig && !spec.scalingConfig.type) ? ["scalingConfig.type"] : [],
      },
    );
    return {
      resources: [...switches, pool],
      outputs: { clusterId: spec.clusterId, nodePoolId: ref(pool, "nodePoolId") },
    };
  },

  diagram(spec) {
    const { clusterId, scalingConfig, instanceTypes, spotStrategy, vswitchIds = [] } = spec;
    const count = scalingConfig
      ? `${scalingConfig.minSize}–${scalingConfig.maxSize}`
      : (spec.desiredSize ?? spec.instances?.length);
    const pool: DiagramNode = {
      label: "nodes",
      kind: "node",
      count,
      detail: instanceTypes?.join(" "),
      spot: isSpot(spotStrategy),
    };
    const switches = vswitchIds.map((detail): DiagramNode => ({
      label: "vswitch",
      kind: "area",
      detail,
      existing: true,
    }));
    return [
      { label: "cluster", kind: "area", detail: clusterId, existing: true, children: [pool, ...switches] },
    ];
  },

  autoscalers: ({ scalingConfig }) =>
    scalingConfig ? [{ limits: [{ path: "scalingConfig.maxSize" }], floor: scalingConfig.minSize }] : [],
  scalable: ({ sizing }) =>
    ({
      fixed: ["desiredSize"],
      autoscaling: ["scalingConfig.minSize", "scalingConfig.maxSize"],
      attached: [],
    })[sizing ?? "attached"].map((path) => ({ path })),

  needs: ({ sizing, management }) =>
    compact([
      ...ACK_NEEDS,
      "role:ackNodePools",
      sizing === "autoscaling" && "role:ackAutoscaling",
      management?.enable && "role:ackManagedPools",
    ]),
  loginGaps: ({ internetMaxBandwidthOut, scalingConfig }) =>
    internetMaxBandwidthOut || scalingConfig?.isBondEip ? [] : ["privateNodes"],

  connect: async (_spec, { clusterId, nodePoolId }, catalog) => [
    await kubeconfigHint(String(clusterId), catalog),
    {
      label: "listNodes",
      command: `kubectl get nodes -l alibabacloud.com/nodepool-id=${shellWord(String(nodePoolId))}`,
    },
  ],
});
