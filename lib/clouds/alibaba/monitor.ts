import * as z from "zod";
import { allChunks, allPages } from "../calls";
import {
  apiTime,
  type Interruption,
  type Period,
  type RegionMonitor,
  type SpotPrice,
  type SpotRisk,
} from "../monitor";
import type { AlibabaApi } from "./api";
import { describeInstances, fleetOf } from "./fleet";
import { sdks } from "./sdks";

const Datapoints = z.array(z.object({ instanceId: z.string(), Average: z.number() }));

async function interruptions(api: AlibabaApi, { from, to }: Period): Promise<Interruption[]> {
  const events = await allPages(async (pageNumber) => {
    const request = new sdks.cms.DescribeSystemEventAttributeRequest({
      product: "ECS",
      name: "Instance:PreemptibleInstanceInterruption",
      // The API reference says seconds, but its examples use milliseconds.
      startTime: String(from.getTime()),
      endTime: String(to.getTime()),
      pageNumber,
      pageSize: 100,
    });
    const body = await api.call(sdks.cms, (cms) => cms.describeSystemEventAttribute(request));
    const items = body?.systemEvents?.systemEvent ?? [];
    // CloudMonitor gives no total, so a short page is the last.
    return { items, total: items.length < 100 ? 0 : Infinity };
  });
  return events.map(({ resourceId = "", time = 0 }) => ({
    nodeId: resourceId.replace(/.*\//, ""),
    at: new Date(time),
  }));
}

async function cpuLoad(
  api: AlibabaApi,
  nodeIds: string[],
  { from, to }: Period,
): Promise<Record<string, number>> {
  const points = await allChunks(nodeIds, 50, async (ids) => {
    const request = new sdks.cms.DescribeMetricLastRequest({
      namespace: "acs_ecs_dashboard",
      metricName: "CPUUtilization",
      period: "900",
      startTime: String(from.getTime()),
      endTime: String(to.getTime()),
      dimensions: JSON.stringify(ids.map((instanceId) => ({ instanceId }))),
    });
    const body = await api.call(sdks.cms, (cms) => cms.describeMetricLast(request));
    return Datapoints.parse(JSON.parse(body?.datapoints || "[]"));
  });
  return Object.fromEntries(points.map(({ instanceId, Average }) => [instanceId, Average]));
}

function spotPrices(api: AlibabaApi, instanceType: string, { from, to }: Period): Promise<SpotPrice[]> {
  return allPages(async (_page, token) => {
    const offset = Number(token ?? 0);
    const request = new sdks.ecs.DescribeSpotPriceHistoryRequest({
      regionId: api.region,
      instanceType,
      networkType: "vpc",
      startTime: apiTime(from),
      endTime: apiTime(to),
      offset,
    });
    const body = await api.call(sdks.ecs, (ecs) => ecs.describeSpotPriceHistory(request));
    const { spotPrices, currency = "CNY", nextOffset = 0 } = body ?? {};
    const items = (spotPrices?.spotPriceType ?? [])
      .filter(({ spotPrice }) => spotPrice !== undefined)
      .map(({ zoneId = "", timestamp = "", spotPrice, originPrice }) => ({
        zone: zoneId,
        at: new Date(timestamp),
        price: String(spotPrice),
        onDemand: originPrice?.toString(),
        currency,
      }));
    return { items, nextToken: items.length > 0 && nextOffset > offset ? String(nextOffset) : undefined };
  });
}

async function spotRisks(api: AlibabaApi, types: string[]): Promise<SpotRisk[]> {
  const zones = await allChunks(types, 10, async (instanceTypes) => {
    const request = new sdks.ecs.DescribeSpotAdviceRequest({ regionId: api.region, instanceTypes });
    const body = await api.call(sdks.ecs, (ecs) => ecs.describeSpotAdvice(request));
    return body?.availableSpotZones?.availableSpotZone ?? [];
  });
  return zones.flatMap(({ zoneId: zone = "", availableSpotResources }) =>
    (availableSpotResources?.availableSpotResource ?? []).flatMap(
      ({ instanceType = "", interruptionRate }) =>
        interruptionRate === undefined ? [] : [{ instanceType, zone, interruptionRate }],
    ),
  );
}

export function regionMonitor(api: AlibabaApi): RegionMonitor {
  return {
    fleet: (source) => fleetOf(api, source),
    existing: async (nodeIds) =>
      (await describeInstances(api, nodeIds)).map(({ instanceId = "" }) => instanceId),
    interruptions: (period) => interruptions(api, period),
    load: (nodeIds, period) => cpuLoad(api, nodeIds, period),
    spotPrices: (instanceType, period) => spotPrices(api, instanceType, period),
    spotRisks: (instanceTypes) => spotRisks(api, instanceTypes),
  };
}
