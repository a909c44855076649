import { isAppError } from "@/lib/platform/errors";
import type { Disk } from "../machine";
import type { Quote, QuoteRequest } from "../types";
import type { AlibabaApi } from "./api";
import { sdks } from "./sdks";

function diskOf({ category, size, level }: Disk): object {
  return { category, size, performanceLevel: level };
}

async function quoteWithDisk(api: AlibabaApi, wanted: QuoteRequest): Promise<Quote | undefined> {
  const request = new sdks.ecs.DescribePriceRequest({
    regionId: api.region,
    resourceType: "instance",
    instanceNetworkType: "vpc",
    instanceType: wanted.instanceType,
    zoneId: wanted.zoneId,
    spotStrategy: wanted.spot ? "SpotAsPriceGo" : "NoSpot",
    spotDuration: wanted.spot ? wanted.protectedHours : undefined,
    priceUnit: wanted.term?.unit ?? "Hour",
    period: wanted.term?.count ?? 1,
    systemDisk: wanted.systemDisk && new sdks.ecs.DescribePriceRequestSystemDisk(diskOf(wanted.systemDisk)),
    dataDisk: wanted.dataDisks?.map((disk) => new sdks.ecs.DescribePriceRequestDataDisk(diskOf(disk))),
  });
  const body = await api.call(sdks.ecs, (ecs) => ecs.describePrice(request));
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

/** Every quote includes a system disk. Newer types refuse ECS's default kind, and older ones need it. */
export async function quoteInstance(api: AlibabaApi, wanted: QuoteRequest): Promise<Quote | undefined> {
  if (wanted.systemDisk) return quoteWithDisk(api, wanted);
  const on = (category: string): Promise<Quote | undefined> =>
    quoteWithDisk(api, { ...wanted, systemDisk: { category, size: 20 } });
  return on("cloud_essd").catch((error) => {
    if (!isAppError(error) || !/DiskCategory/.test(String(error.problem.params?.code))) throw error;
    return on("cloud_efficiency");
  });
}
