import { getUnixTime } from "date-fns";
import { mapValues, meanBy } from "es-toolkit";
import * as z from "zod";
import { monthOf } from "@/lib/platform/calendar";
import { parseJson } from "@/lib/platform/json";
import { billingOf } from "../billing";
import { allChunks, allPages } from "../calls";
import { apiTime, type BillLine, type Period, type RegionMonitor, type SpotPrice } from "../monitor";
import { listOf, type VolcengineApi } from "./api";

const Text = z.string();
const BILL_PAGE = 300;
const BillDetail = z.object({
  InstanceNo: Text.default(""),
  InstanceName: Text.default(""),
  Product: Text,
  Currency: Text.default("CNY"),
  PayableAmount: Text,
  BillCategory: Text.default(""),
  Tag: Text.default(""),
});
const Instance = z.object({
  InstanceId: Text,
  InstanceName: Text,
  InstanceTypeId: Text,
  ZoneId: Text,
  Status: Text,
  InstanceChargeType: Text,
  SpotStrategy: Text.nullish(),
  StoppedMode: Text.nullish(),
  CreatedAt: z.coerce.date(),
});
type Instance = z.infer<typeof Instance>;
const Bill = z.object({ List: listOf(BillDetail), Total: z.number() });
const Tags = z.record(Text, z.union([Text, z.array(Text)])).catch({});
const Price = z.object({ ZoneId: Text, SpotPrice: z.number(), Timestamp: z.coerce.date() });
const Advice = z.object({ InstanceType: Text, ZoneId: Text, InterruptionRate: z.number() });
const SystemEvent = z.object({ ResourceId: Text, CreatedAt: z.coerce.date() });
const Metric = z.object({
  Data: z.object({
    MetricDataResults: listOf(
      z.object({
        Dimensions: listOf(z.object({ Value: Text })),
        DataPoints: listOf(z.object({ Value: z.number() })),
      }),
    ),
  }),
});

/** The SDK types a bill's tags only as a string. Anything but a JSON object of tags counts as no tags. */
function tagsIn(text: string): Record<string, string> {
  return mapValues(Tags.parse(parseJson(text)), (value) => [value].flat().join(","));
}

/** A query takes a list as `Name.1`, `Name.2` and so on. */
function numbered(name: string, values: string[]): Record<string, string> {
  return Object.fromEntries(values.map((value, index) => [`${name}.${index + 1}`, value]));
}

export async function billOf(api: VolcengineApi, day: string): Promise<BillLine[]> {
  const details = await allPages(async (page) => {
    // GroupTerm 0 gives a row per resource and item, and GroupPeriod 1 per day.
    const body = {
      BillPeriod: monthOf(day),
      ExpenseDate: day,
      GroupTerm: 0,
      GroupPeriod: 1,
      NeedRecordNum: 1,
      Limit: BILL_PAGE,
      Offset: (page - 1) * BILL_PAGE,
    };
    const { List, Total } = await api.post("billing", "ListBillDetail", body, Bill);
    return { items: List, total: Total };
  });
  return details.map((detail) => ({
    resourceId: detail.InstanceNo,
    name: detail.InstanceName,
    product: detail.Product,
    currency: detail.Currency,
    amount: detail.PayableAmount,
    oneOff: /new|renew|formalize|modify|refund|transfer|新购|续费|退/.test(detail.BillCategory),
    tags: tagsIn(detail.Tag),
  }));
}

export async function spotPricesOf(
  api: VolcengineApi,
  InstanceTypeId: string,
  { from, to }: Period,
  ZoneId?: string,
): Promise<SpotPrice[]> {
  const query = { InstanceTypeId, ZoneId, TimestampStart: apiTime(from), TimestampEnd: apiTime(to) };
  return (await api.describe("ecs", "SpotPriceHistory", query, Price)).map((point) => ({
    zone: point.ZoneId,
    at: point.Timestamp,
    price: String(point.SpotPrice),
    currency: "CNY",
  }));
}

export function instancesOf(api: VolcengineApi, ids: string[]): Promise<Instance[]> {
  return allChunks(ids, 100, (some) =>
    api.describe("ecs", "Instances", numbered("InstanceIds", some), Instance),
  );
}

export function keepsCharging({ Status, StoppedMode, InstanceChargeType }: Instance): boolean {
  return Status === "STOPPED" && StoppedMode === "KeepCharging" && InstanceChargeType !== "PrePaid";
}

export function regionMonitor(api: VolcengineApi): RegionMonitor {
  return {
    async fleet({ ids }) {
      const instances = await instancesOf(api, ids);
      const nodes = instances
        .filter((instance) => instance.Status === "RUNNING" || keepsCharging(instance))
        .map((instance) => ({
          id: instance.InstanceId,
          name: instance.InstanceName,
          instanceType: instance.InstanceTypeId,
          zone: instance.ZoneId,
          billing: billingOf(instance.InstanceChargeType, instance.SpotStrategy),
          service: false,
          startedAt: instance.CreatedAt,
        }));
      // A stopped instance is not missing, so it lowers the target. One that is still billed counts as
      // running.
      const stopped = instances.filter(
        (instance) => instance.Status.startsWith("STOP") && !keepsCharging(instance),
      );
      return { nodes, wanted: ids.length - stopped.length };
    },

    async interruptions({ from, to }) {
      const query = {
        "Types.1": "SpotInstanceInterruption_Delete",
        CreatedAtStart: apiTime(from),
        CreatedAtEnd: apiTime(to),
      };
      const events = await api.describe("ecs", "SystemEvents", query, SystemEvent);
      return events.map((event) => ({ nodeId: event.ResourceId, at: event.CreatedAt }));
    },

    async load(nodeIds, { from, to }) {
      const series = await allChunks(nodeIds, 10, async (some) => {
        const body = {
          Namespace: "VCM_ECS",
          SubNamespace: "Instance",
          MetricName: "Instance_CpuBusy",
          Period: "5m",
          StartTime: getUnixTime(from),
          EndTime: getUnixTime(to),
          Instances: some.map((Value) => ({ Dimensions: [{ Name: "ResourceID", Value }] })),
        };
        return (await api.post("volc_observe", "GetMetricData", body, Metric)).Data.MetricDataResults;
      });
      return Object.fromEntries(
        series.flatMap(({ Dimensions: [node], DataPoints }) =>
          node && DataPoints.length > 0 ? [[node.Value, meanBy(DataPoints, ({ Value }) => Value)]] : [],
        ),
      );
    },

    spotPrices: (instanceType, period) => spotPricesOf(api, instanceType, period),

    async spotRisks(instanceTypes) {
      const advice = await allChunks(instanceTypes, 5, (some) =>
        api.describe("ecs", "SpotAdvice", numbered("InstanceTypeIds", some), Advice),
      );
      return advice.map((row) => ({
        instanceType: row.InstanceType,
        zone: row.ZoneId,
        interruptionRate: row.InterruptionRate,
      }));
    },
  };
}
