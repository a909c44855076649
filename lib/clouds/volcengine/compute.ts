import { sumBy } from "es-toolkit";
import * as z from "zod";
import { type CatalogList, OWNED_SECONDS, STATIC_SECONDS, STOCK_SECONDS, tagsOf } from "../driver";
import type { Option } from "../types";
import { listOf, type VolcengineApi } from "./api";

const Text = z.string();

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
    action: string,
    key: string,
    item: z.ZodType<T>,
    toOption: (item: T) => Option,
  ): CatalogList {
    return { maxAgeSeconds, load: async () => (await api.all("ecs", action, {}, key, item)).map(toOption) };
  }

  return {
    regions: paged(
      STATIC_SECONDS,
      "DescribeRegions",
      "Regions",
      z.object({ RegionId: Text }),
      ({ RegionId }) => ({ value: RegionId }),
    ),
    zones: {
      maxAgeSeconds: STATIC_SECONDS,
      load: async () =>
        (
          await api.call("ecs", "DescribeZones", {}, z.object({ Zones: listOf(z.object({ ZoneId: Text })) }))
        ).Zones.map(({ ZoneId }) => ({ value: ZoneId })),
    },
    allInstanceTypes: paged(
      STATIC_SECONDS,
      "DescribeInstanceTypes",
      "InstanceTypes",
      InstanceType,
      ({ InstanceTypeId, Processor, Memory, Gpu }) => ({
        value: InstanceTypeId,
        facts: {
          cpu: Processor.Cpus,
          memory: Memory.Size / 1024,
          gpu: sumBy(Gpu?.GpuDevices ?? [], ({ Count }) => Count),
          gpuModel: Gpu?.GpuDevices[0]?.ProductName ?? "",
        },
      }),
    ),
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
    images: paged(
      STOCK_SECONDS,
      "DescribeImages",
      "Images",
      z.object({ ImageId: Text, ImageName: Text, Visibility: Text, Size: z.number().default(0) }),
      (image) => ({
        value: image.ImageId,
        label: image.ImageName,
        facts: { visibility: image.Visibility, size: image.Size },
      }),
    ),
    keyPairs: paged(
      OWNED_SECONDS,
      "DescribeKeyPairs",
      "KeyPairs",
      z.object({ KeyPairName: Text }),
      ({ KeyPairName }) => ({ value: KeyPairName }),
    ),
    deploymentSets: paged(
      OWNED_SECONDS,
      "DescribeDeploymentSets",
      "DeploymentSets",
      z.object({ DeploymentSetId: Text, DeploymentSetName: Text }),
      (set) => ({ value: set.DeploymentSetId, label: set.DeploymentSetName }),
    ),
    hpcClusters: {
      maxAgeSeconds: OWNED_SECONDS,
      load: async ({ zoneId }) =>
        (
          await api.all(
            "ecs",
            "DescribeHpcClusters",
            { ZoneId: zoneId },
            "HpcClusters",
            z.object({ HpcClusterId: Text, Name: Text }),
          )
        ).map(({ HpcClusterId, Name }) => ({ value: HpcClusterId, label: Name })),
    },
    volumes: {
      maxAgeSeconds: OWNED_SECONDS,
      load: async ({ zoneId }) =>
        (
          await api.all(
            "storage_ebs",
            "DescribeVolumes",
            { ZoneId: zoneId, Kind: "data" },
            "Volumes",
            z.object({
              VolumeId: Text,
              VolumeName: Text,
              InstanceId: Text.nullish(),
              Size: z.coerce.number().default(0),
            }),
          )
        ).map(({ VolumeId, VolumeName, InstanceId, Size }) => ({
          value: VolumeId,
          label: VolumeName,
          facts: { holder: InstanceId ?? "", size: Size },
        })),
    },
    instances: paged(OWNED_SECONDS, "DescribeInstances", "Instances", Instance, (instance) => ({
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
