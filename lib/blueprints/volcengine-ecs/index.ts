import { compact, range } from "es-toolkit";
import { worldwide } from "@/lib/blueprints/shared/ssh";
import { isSpot } from "@/lib/clouds/billing";
import { listOrEmpty } from "@/lib/platform/json";
import type { DiagramNode } from "../blueprint";
import { defineBlueprint } from "../define";
import { sourceOf, spotTypeOf } from "../fleet";
import type { PriceItem } from "../price";
import { loginMethodOf } from "../shared/login";
import { machineDiagram, zoneWithStock } from "../shared/machines";
import { existingNetwork, networkDiagram } from "../shared/network";
import { sshGaps, sshHints } from "../shared/ssh";
import { program } from "./program";
import {
  address,
  associate,
  instance,
  securityGroup,
  securityGroupRule,
  subnet,
  volume,
  volumeAttach,
  vpc,
} from "./resources";
import { asNetwork, check, machineOf, rules } from "./rules";
import { type Draft, isBareMetal, schema, steps } from "./spec";
import { translation } from "./translation";

const INSTANCE = "volcengine:ecs/instance:Instance";

/** A line for each kind of volume, by the GiB. */
function volumePrices({
  instanceCount,
  systemVolumeType,
  systemVolumeSize,
  volumes = [],
  dataVolumes = [],
}: Draft): PriceItem[] {
  const each = (resource: (number: number) => string): string[] =>
    range(instanceCount ?? 0).map((index) => resource(index + 1));
  const line = (
    label: string,
    type: string | undefined,
    size: number | undefined,
    resources = each((number) => `instance-${number}`),
  ): PriceItem => ({
    label,
    resources,
    quantity: instanceCount && size && instanceCount * size,
    machine: type ? { kind: "volume", instanceType: type } : undefined,
  });
  return [
    line("systemVolumes", systemVolumeType, systemVolumeSize),
    ...dataVolumes.map(({ volumeType, size }) => line("volumes", volumeType, size)),
    ...volumes.map(({ name, volumeType, size }) => ({
      ...line(
        "volumes",
        volumeType,
        size,
        each((number) => `volume-${number}-${name}`),
      ),
      name,
    })),
  ];
}

export const blueprint = defineBlueprint({
  cloud: "volcengine",
  workload: "instances",
  change: "update",
  schema,
  steps,
  resourceTypes: [
    vpc,
    subnet,
    securityGroup,
    securityGroupRule,
    address,
    associate,
    volume,
    volumeAttach,
    instance,
  ],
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
      type: INSTANCE,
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
    resources: ({ value }) => [{ name: "instance-1", type: INSTANCE, id: value }],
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
        // The output of this name lists every volume, and the field those that Slipway is to attach.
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

  price: (spec) => [
    {
      label: "instances",
      quantity: spec.instanceCount,
      machine: machineOf(spec),
      resources: range(spec.instanceCount ?? 0).map((index) => `instance-${index + 1}`),
    },
    ...volumePrices(spec),
    ...(spec.address || spec.eipAddress ? [{ label: "elasticIp", byUsage: true }] : []),
  ],

  workerNodes: (spec) => ({ label: "instances", quantity: spec.instanceCount, machine: machineOf(spec) }),

  diagram(spec) {
    const instances = machineDiagram({
      label: "instances",
      quantity: spec.instanceCount,
      machine: machineOf(spec),
    });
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
    return [networkDiagram(asNetwork(spec), [instances], volumes)];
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

  reach: (spec) => ({
    instanceTypes: compact([spec.instanceType]),
    mostNodes: spec.instanceCount ?? 1,
    exposed: worldwide(spec.sshSources),
  }),
  // The provider reads every attached volume as an inline one, an inline address as none, and the term as all that was ever bought.
  cloudOwned: () => ["dataVolumes", "eipAddress", "period"],
  loginGaps: (spec) => sshGaps(spec.publicAddress !== "none", !spec.securityGroupIds && !spec.sshSources),
  scalable: () => [{ path: "instanceCount" }],

  async connect(spec, { instanceIds }, catalog) {
    const all = await catalog.list({ list: "instances" });
    return sshHints(
      listOrEmpty(instanceIds).map((id) => all.find(({ value }) => value === id)),
      spec.keyPairName,
      !spec.securityGroupIds && !spec.sshSources,
    );
  },
});
