import { sumBy } from "es-toolkit";
import * as z from "zod";
import { type CatalogList, OWNED_SECONDS, STATIC_SECONDS, STOCK_SECONDS, tagsOf } from "../driver";
import type { Option } from "../types";
import { listOf, type VolcengineApi } from "./api";

const Text = z.string();

const Region = z.object({ RegionId: Text });
const Zones = z.object({ Zones: listOf(z.object({ ZoneId: Text })) });
const Image = z.object({ ImageId: Text, ImageName: Text, Visibility: Text, Size: z.number().default(0) });
const KeyPair = z.object({ KeyPairName: Text });
const DeploymentSet = z.object({ DeploymentSetId: Text, DeploymentSetName: Text });
const HpcCluster = z.object({ HpcClusterId: Text, Name: Text });
const Volume = z.object({
  VolumeId: Text,
  VolumeName: Text,
  InstanceId: Text.nullish(),
  Size: z.coerce.number().default(0),
});
const InstanceType = z.object({
  InstanceTypeId: Text,
  Processor: z.object({ Cpus: z.number() }),
  Memory: z.object({ Size: z.number() }),
  Gpu: z.object({ GpuDevices: listOf(z.object({ Count: z.number(), ProductName: Text })) }).nullish(),
});
const Stock = z.object({
  AvailableZones: listOf(
    z.object({
      AvailableResources: listOf(
        z.object({ SupportedResources: listOf(z.object({ Value: Text, Status: Text })) }),
      ),
    }),
  ),
});
const Instance = z.object({
  InstanceId: Text,
  InstanceName: Text.optional(),
  Tags: listOf(z.object({ Key: Text, Value: Text.nullish() })),
  EipAddress: z.object({ IpAddress: Text.optional() }).nullish(),
  NetworkInterfaces: listOf(z.object({ PrimaryIpAddress: Text })),
});

export function computeLists(api: VolcengineApi): Record<string, CatalogList> {
  function paged<T>(
    maxAgeSeconds: number,
    name: string,
    item: z.ZodType<T>,
    toOption: (item: T) => Option,
  ): CatalogList {
    return { maxAgeSeconds, load: async () => (await api.describe("ecs", name, {}, item)).map(toOption) };
  }

  return {
    regions: paged(STATIC_SECONDS, "Regions", Region, ({ RegionId }) => ({ value: RegionId })),
    zones: {
      maxAgeSeconds: STATIC_SECONDS,
      load: async () =>
        (await api.call("ecs", "DescribeZones", {}, Zones)).Zones.map(({ ZoneId }) => ({ value: ZoneId })),
    },
    allInstanceTypes: paged(STATIC_SECONDS, "InstanceTypes", InstanceType, (type) => ({
      value: type.InstanceTypeId,
      facts: {
        cpu: type.Processor.Cpus,
        memory: type.Memory.Size / 1024,
        gpu: sumBy(type.Gpu?.GpuDevices ?? [], ({ Count }) => Count),
        gpuModel: type.Gpu?.GpuDevices[0]?.ProductName ?? "",
      },
    })),
    instanceTypes: {
      maxAgeSeconds: STOCK_SECONDS,
      async load({ zoneId = "", billing }, list) {
        const query = {
          DestinationResource: "InstanceType",
          ZoneId: zoneId,
          InstanceChargeType: billing === "subscription" ? "PrePaid" : "PostPaid",
          SpotStrategy: billing === "spot" ? "SpotAsPriceGo" : undefined,
        };
        const [types, { AvailableZones }] = await Promise.all([
          list("allInstanceTypes"),
          api.call("ecs", "DescribeAvailableResource", query, Stock),
        ]);
        const offers = AvailableZones.flatMap((zone) => zone.AvailableResources).flatMap(
          (resource) => resource.SupportedResources,
        );
        const status = new Map(offers.map(({ Value, Status }) => [Value, Status]));
        return types
          .filter(({ value }) => status.has(value))
          .map((type) => ({
            ...type,
            facts: { ...type.facts, zoneId },
            stock: status.get(type.value) === "Available" ? "available" : "soldOut",
          }));
      },
    },
    images: paged(STOCK_SECONDS, "Images", Image, (image) => ({
      value: image.ImageId,
      label: image.ImageName,
      facts: { visibility: image.Visibility, size: image.Size },
    })),
    keyPairs: paged(OWNED_SECONDS, "KeyPairs", KeyPair, ({ KeyPairName }) => ({ value: KeyPairName })),
    deploymentSets: paged(OWNED_SECONDS, "DeploymentSets", DeploymentSet, (set) => ({
      value: set.DeploymentSetId,
      label: set.DeploymentSetName,
    })),
    hpcClusters: {
      maxAgeSeconds: OWNED_SECONDS,
      async load({ zoneId }) {
        const clusters = await api.describe("ecs", "HpcClusters", { ZoneId: zoneId }, HpcCluster);
        return clusters.map(({ HpcClusterId, Name }) => ({ value: HpcClusterId, label: Name }));
      },
    },
    volumes: {
      maxAgeSeconds: OWNED_SECONDS,
      async load({ zoneId }) {
        const volumes = await api.describe(
          "storage_ebs",
          "Volumes",
          { ZoneId: zoneId, Kind: "data" },
          Volume,
        );
        return volumes.map(({ VolumeId, VolumeName, InstanceId, Size }) => ({
          value: VolumeId,
          label: VolumeName,
          facts: { attachedTo: InstanceId ?? "", size: Size },
        }));
      },
    },
    instances: paged(OWNED_SECONDS, "Instances", Instance, (instance) => ({
      value: instance.InstanceId,
      label: instance.InstanceName,
      tags: tagsOf(instance.Tags.map(({ Key, Value }) => ({ key: Key, value: Value }))),
      facts: {
        publicIp: instance.EipAddress?.IpAddress ?? "",
        privateIp: instance.NetworkInterfaces[0]?.PrimaryIpAddress ?? "",
      },
    })),
  };
}
