import { compact, range } from "es-toolkit";
import { isSpot } from "@/lib/clouds/billing";
import { listOrEmpty } from "@/lib/platform/json";
import type { DiagramNode } from "../blueprint";
import { defineBlueprint } from "../define";
import { sourceOf, spotTypeOf } from "../fleet";
import type { PriceItem } from "../price";
import { loginMethodOf } from "../shared/login";
import { machineDiagram, zoneWithStock } from "../shared/machines";
import { existingNetwork, networkDiagram } from "../shared/network";
import { publicRanges, sshGaps, sshHints } from "../shared/ssh";
import { program } from "./program";
import { instance, resourceTypes } from "./resources";
import { asNetwork, check, machineOf, rules } from "./rules";
import { type Draft, isBareMetal, schema, steps } from "./spec";
import { translation } from "./translation";

function instancesLine(spec: Draft): PriceItem {
  return { label: "instances", quantity: spec.instanceCount, machine: machineOf(spec) };
}

function price(spec: Draft): PriceItem[] {
  const { instanceCount, volumes = [], dataVolumes = [] } = spec;
  const numbers = range(1, (instanceCount ?? 0) + 1);
  const instances = numbers.map((number) => `instance-${number}`);
  // Volumes are priced by the GiB.
  const volumeLine = (label: string, type: string | undefined, size: number | undefined): PriceItem => ({
    label,
    resources: instances,
    quantity: instanceCount && size && instanceCount * size,
    machine: type ? { kind: "volume", instanceType: type } : undefined,
  });
  return [
    { ...instancesLine(spec), resources: instances },
    volumeLine("systemVolumes", spec.systemVolumeType, spec.systemVolumeSize),
    ...dataVolumes.map(({ volumeType, size }) => volumeLine("volumes", volumeType, size)),
    ...volumes.map(({ name, volumeType, size }) => ({
      ...volumeLine("volumes", volumeType, size),
      name,
      resources: numbers.map((number) => `volume-${number}-${name}`),
    })),
    ...(spec.address || spec.eipAddress ? [{ label: "elasticIp", byUsage: true }] : []),
  ];
}

export const blueprint = defineBlueprint({
  cloud: "volcengine",
  workload: "instances",
  change: "update",
  schema,
  steps,
  resourceTypes,
  rules,
  check,
  program,
  presets: {
    workstation: {
      instanceType: "ecs.g3i.xlarge",
      instanceCount: 1,
      spotStrategy: "NoSpot",
      publicAddress: "separate",
      volumes: [{ name: "data", volumeType: "ESSD_PL0", size: 100 }],
    },
    spotBatch: {
      instanceType: "ecs.c3i.4xlarge",
      instanceCount: 4,
      spotStrategy: "SpotAsPriceGo",
      publicAddress: "none",
    },
  },
  coverage: [
    {
      type: instance.type,
      terraform: "volcengine_ecs_instance",
      renamed: { keepImageCredential: "loginMethod" },
      unread: ["keepImageCredential", "eipId"],
      perResource: { instanceName: "instanceNames" },
      excluded: {
        eipId: "The provider advises an Associate resource instead, which the `allocationId` field makes.",
      },
    },
  ],

  translation,
  adoption: {
    list: "instances",
    resources: ({ value }) => [{ name: "instance-1", type: instance.type, id: value }],
    spec: async ({ vpcId, subnetId, keyPairName, instanceType }, _others, catalog) => {
      const {
        vswitchSource: subnetSource,
        vswitchId: _subnetId,
        ...network
      } = await existingNetwork(vpcId, subnetId, catalog);
      return {
        ...network,
        subnetSource,
        loginMethod: loginMethodOf(keyPairName),
        // The output `volumeIds` lists every volume, but the field lists only those that Slipway attaches.
        volumeIds: undefined,
        // Every instance reports its CPU options, but only bare metal takes any.
        ...(!isBareMetal(instanceType) && { cpuOptions: undefined }),
      };
    },
  },

  suggest: async (spec, catalog) => ({
    zoneId: spec.zoneId ? undefined : await zoneWithStock([machineOf(spec)], catalog),
    imageId: spec.imageId
      ? undefined
      : (await catalog.list({ list: "images" })).find(({ label }) => /^Ubuntu 2\d\.04 64/.test(label ?? ""))
          ?.value,
  }),

  price,
  workerNodes: instancesLine,

  diagram(spec) {
    const volumes = [
      ...[...(spec.volumes ?? []), ...(spec.dataVolumes ?? [])].map(({ size }): DiagramNode => ({
        label: "volume",
        kind: "storage",
        count: spec.instanceCount,
        detail: `${size} GiB`,
      })),
      ...(spec.volumeIds ?? []).map((detail): DiagramNode => ({
        label: "volume",
        kind: "storage",
        detail,
        existing: true,
      })),
    ];
    return [networkDiagram(asNetwork(spec), [machineDiagram(instancesLine(spec))], volumes)];
  },

  advisable: {
    oneMarket: true,
    choiceOf: async ({ instanceType, zoneId, instanceCount: nodes = 1, spotStrategy, spotPriceLimit }) =>
      instanceType && zoneId
        ? {
            nodes,
            choice: {
              instanceTypes: [instanceType],
              zones: [zoneId],
              base: isSpot(spotStrategy) ? 0 : nodes,
              noFallback: true,
              limits: spotPriceLimit ? { [instanceType]: Number(spotPriceLimit) } : undefined,
            },
          }
        : undefined,
    zonesOf: async ({ zoneId }) => (zoneId ? [zoneId] : undefined),
    apply: async (_spec, { instanceTypes: [instanceType], zones: [zoneId], base }, instanceCount) => ({
      instanceType,
      zoneId,
      instanceCount,
      instanceChargeType: "PostPaid",
      spotStrategy: base > 0 ? "NoSpot" : "SpotAsPriceGo",
    }),
  },
  fleet: (spec, resources) => ({
    place: { zoneId: spec.zoneId ?? "" },
    source: sourceOf("instances", resources, /^instance-\d+$/),
    wanted: spec.instanceCount ?? 1,
    onDemand: (running) => running,
    spotTypes: spotTypeOf(spec.instanceType, spec.spotStrategy, spec.spotPriceLimit),
  }),

  limits: (spec) => ({
    instanceTypes: compact([spec.instanceType]),
    maxNodes: spec.instanceCount ?? 1,
    exposed: publicRanges(spec.sshSources),
  }),
  // The provider reads attached volumes as inline ones, an inline address as none, and the term as all that
  // was ever bought.
  cloudOwned: () => ["dataVolumes", "eipAddress", "period"],
  loginGaps: (spec) => sshGaps(spec.publicAddress !== "none", spec),
  subscribed: ({ spotStrategy }) =>
    isSpot(spotStrategy) ? undefined : { instanceChargeType: "PrePaid" as const, period: 1 },
  scalable: () => [{ path: "instanceCount" }],

  async connect(spec, { instanceIds }, catalog) {
    const all = await catalog.list({ list: "instances" });
    const instances = listOrEmpty(instanceIds).map((id) => all.find(({ value }) => value === id));
    return sshHints(instances, spec);
  },
});
