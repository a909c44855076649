import type { Disk, Quote, QuoteRequest } from "../types";
import type { AlibabaApi } from "./api";
import { sdks } from "./sdks";

function diskOf({ category, size, level }: Disk): object {
  return { category, size, performanceLevel: level };
}

export async function quoteInstance(api: AlibabaApi, wanted: QuoteRequest): Promise<Quote | undefined> {
  const ecs = sdks.ecs();
  const request = new ecs.DescribePriceRequest({
    regionId: api.region,
    resourceType: "instance",
    instanceNetworkType: "vpc",
    instanceType: wanted.instanceType,
    zoneId: wanted.zoneId,
    spotStrategy: wanted.spot ? "SpotAsPriceGo" : "NoSpot",
    priceUnit: wanted.term?.unit ?? "Hour",
    period: wanted.term?.count ?? 1,
    systemDisk: wanted.systemDisk && new ecs.DescribePriceRequestSystemDisk(diskOf(wanted.systemDisk)),
    dataDisk: wanted.dataDisks?.map((disk) => new ecs.DescribePriceRequestDataDisk(diskOf(disk))),
  });
  const body = await api.call((config) => new ecs.default(config).describePrice(request));
  const { tradePrice, currency, detailInfos } = body?.priceInfo?.price ?? {};
  if (tradePrice === undefined || !currency) return undefined;
  const machine = detailInfos?.detailInfo?.find(({ resource }) => resource === "instanceType");
  return {
    amount: String(tradePrice),
    currency,
    instanceAmount: machine?.tradePrice?.toString(),
    at: new Date().toISOString(),
  };
}
