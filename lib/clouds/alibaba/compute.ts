import { sortBy } from "es-toolkit";
import { allPages } from "../calls";
import { OWNED_SECONDS, STATIC_SECONDS, STOCK_SECONDS, type CatalogList } from "../driver";
import type { Stock } from "../types";
import type { AlibabaApi } from "./api";
import { describeInstances } from "./fleet";
import { sdks } from "./sdks";

const STOCK_OF: Record<string, Stock> = { WithStock: "available", ClosedWithStock: "low" };

const WORST_FIRST: Stock[] = ["soldOut", "low", "available"];

interface Offer {
  value: string;
  zoneId: string;
  stock: Stock;
}

export function computeLists(api: AlibabaApi): Record<string, CatalogList> {
  const regionId = api.region;

  /** Lists the instance types or disks that each zone sells. The answer depends on the billing method. */
  async function offersOf(destinationResource: string, params: Record<string, string>): Promise<Offer[]> {
    const request = new sdks.ecs.DescribeAvailableResourceRequest({
      regionId,
      destinationResource,
      zoneId: params.zoneId,
      instanceType: params.instanceType,
      instanceChargeType: params.billing === "subscription" ? "PrePaid" : "PostPaid",
      spotStrategy: params.billing === "spot" ? "SpotAsPriceGo" : "NoSpot",
    });
    const body = await api.call(sdks.ecs, (ecs) => ecs.describeAvailableResource(request));
    return (body?.availableZones?.availableZone ?? []).flatMap(({ zoneId = "", availableResources }) =>
      (availableResources?.availableResource ?? [])
        .flatMap((resource) => resource.supportedResources?.supportedResource ?? [])
        .map(({ value = "", statusCategory = "" }) => ({
          value,
          zoneId,
          stock: STOCK_OF[statusCategory] ?? "soldOut",
        })),
    );
  }

  return {
    regions: {
      maxAgeSeconds: STATIC_SECONDS,
      async load() {
        const request = new sdks.ecs.DescribeRegionsRequest({ acceptLanguage: "en-US" });
        const body = await api.call(sdks.ecs, (ecs) => ecs.describeRegions(request));
        return (body?.regions?.region ?? []).map((region) => ({
          value: region.regionId ?? "",
          label: region.localName,
        }));
      },
    },
    zones: {
      maxAgeSeconds: STATIC_SECONDS,
      async load() {
        const request = new sdks.ecs.DescribeZonesRequest({
          regionId,
          acceptLanguage: "en-US",
          verbose: false,
        });
        const body = await api.call(sdks.ecs, (ecs) => ecs.describeZones(request));
        return (body?.zones?.zone ?? []).map((zone) => ({ value: zone.zoneId ?? "", label: zone.localName }));
      },
    },
    allInstanceTypes: {
      maxAgeSeconds: STATIC_SECONDS,
      async load() {
        const types = await allPages(async (_page, nextToken) => {
          const request = new sdks.ecs.DescribeInstanceTypesRequest({ maxResults: 1600, nextToken });
          const body = await api.call(sdks.ecs, (ecs) => ecs.describeInstanceTypes(request));
          return { items: body?.instanceTypes?.instanceType, nextToken: body?.nextToken };
        });
        return types.map((type) => ({
          value: type.instanceTypeId ?? "",
          facts: {
            cpu: type.cpuCoreCount ?? 0,
            memory: type.memorySize ?? 0,
            gpu: type.GPUAmount ?? 0,
            gpuModel: type.GPUSpec ?? "",
            architecture: type.cpuArchitecture ?? "",
          },
        }));
      },
    },
    /** Filters by zones or vSwitches, if given. Each type comes with the zone that has the best stock. */
    instanceTypes: {
      maxAgeSeconds: STOCK_SECONDS,
      async load(params, list) {
        const [types, offers] = await Promise.all([
          list("allInstanceTypes"),
          offersOf("InstanceType", params),
        ]);
        const switchIds = params.vswitchIds?.split(",");
        const zones = switchIds
          ? (await list("vswitches"))
              .filter(({ value }) => switchIds.includes(value))
              .map(({ facts }) => facts?.zoneId)
          : params.zoneIds?.split(",");
        const ranked = sortBy(offers.filter(({ zoneId }) => zones?.includes(zoneId) ?? true).toReversed(), [
          ({ stock }) => WORST_FIRST.indexOf(stock),
        ]);
        const best = new Map(ranked.map((offer) => [offer.value, offer]));
        return types.flatMap((type) => {
          const offer = best.get(type.value);
          return offer
            ? [{ ...type, stock: offer.stock, facts: { ...type.facts, zoneId: offer.zoneId } }]
            : [];
        });
      },
    },
    systemDisks: { maxAgeSeconds: STOCK_SECONDS, load: (params) => offersOf("SystemDisk", params) },
    instance: {
      maxAgeSeconds: OWNED_SECONDS,
      async load({ instanceId = "" }) {
        return (await describeInstances(api, [instanceId])).map((instance) => ({
          value: instance.instanceId ?? "",
          facts: {
            instanceType: instance.instanceType ?? "",
            publicIp: instance.eipAddress?.ipAddress || (instance.publicIpAddress?.ipAddress?.[0] ?? ""),
            privateIp: instance.vpcAttributes?.privateIpAddress?.ipAddress?.[0] ?? "",
          },
        }));
      },
    },
    images: {
      maxAgeSeconds: STOCK_SECONDS,
      async load({ owner: imageOwnerAlias }) {
        const images = await allPages(async (pageNumber) => {
          const request = new sdks.ecs.DescribeImagesRequest({
            regionId,
            imageOwnerAlias,
            pageNumber,
            pageSize: 100,
          });
          const body = await api.call(sdks.ecs, (ecs) => ecs.describeImages(request));
          return { items: body?.images?.image, total: body?.totalCount };
        });
        return images.map((image) => ({
          value: image.imageId ?? "",
          label: image.imageOwnerAlias === "system" ? image.OSNameEn : image.imageName,
          facts: { size: image.size ?? 0 },
        }));
      },
    },
    keyPairs: {
      maxAgeSeconds: OWNED_SECONDS,
      async load() {
        const pairs = await allPages(async (pageNumber) => {
          const request = new sdks.ecs.DescribeKeyPairsRequest({ regionId, pageNumber, pageSize: 50 });
          const body = await api.call(sdks.ecs, (ecs) => ecs.describeKeyPairs(request));
          return { items: body?.keyPairs?.keyPair, total: body?.totalCount };
        });
        return pairs.map((pair) => ({ value: pair.keyPairName ?? "", detail: pair.keyPairFingerPrint }));
      },
    },
  };
}
