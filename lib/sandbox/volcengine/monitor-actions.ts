import { objectsIn } from "@/lib/platform/json";
import { listParam } from "../alibaba/monitor-actions";
import { chargesOn } from "../fleet/charges";
import { cpuUseOf, reclaimedIn, runningIn } from "../fleet/machines";
import { historyPoints, interruptionRate, meanSpotShare, spotPrice } from "../fleet/spot-market";
import { type Action, byNumber, byToken, matches, type Params, required } from "../paging";
import { instanceType, zonesOf } from "./market";

export const SPOT_ACTIONS: Record<string, Action> = {
  DescribeSpotPriceHistory(params, { tenant, region }) {
    const type = instanceType(required(params, "InstanceTypeId"));
    const zones = zonesOf(region).filter((zone) => matches(params.ZoneId, zone));
    const points = historyPoints(tenant, params.TimestampStart, params.TimestampEnd).flatMap((at) =>
      zones.map((ZoneId) => ({
        ZoneId,
        Timestamp: at.toISOString(),
        SpotPrice: spotPrice(tenant, type, ZoneId, at),
      })),
    );
    return byToken(params, 100, ["SpotPrices"], points);
  },

  DescribeSpotAdvice: (params, { region }) =>
    byToken(
      params,
      100,
      ["AvailableSpotResources"],
      listParam(params, "InstanceTypeIds").flatMap((InstanceType) =>
        zonesOf(region).map((ZoneId) => ({
          InstanceType,
          ZoneId,
          InterruptionRate: interruptionRate(InstanceType, ZoneId),
          AverageSpotDiscount: Math.round(100 * meanSpotShare(InstanceType, ZoneId)),
        })),
      ),
    ),

  DescribeSystemEvents(params, place) {
    const machines = reclaimedIn(
      place,
      Date.parse(required(params, "CreatedAtStart")),
      Date.parse(required(params, "CreatedAtEnd")) + 999,
    );
    return byToken(
      params,
      100,
      ["SystemEvents"],
      machines.map(({ id, endedAt = 0 }) => ({ ResourceId: id, CreatedAt: new Date(endedAt).toISOString() })),
    );
  },
};

/** An entry's dimensions together name one instance. */
function nodesAskedFor(params: Params): string[] {
  return objectsIn(JSON.parse(required(params, "Instances"))).flatMap(({ Dimensions }) => {
    const [node, second] = objectsIn(Dimensions);
    return second ? [] : [String(node?.Value)];
  });
}

export const MONITOR_SERVICES: Record<string, Record<string, Action>> = {
  billing: {
    QueryBalanceAcct: (_params, { tenant }) => ({
      AvailableBalance: tenant.isFresh ? "0" : "100000",
      ArrearsBalance: "0",
    }),
    ListBillDetail(params, { tenant }) {
      const details = chargesOn(tenant, required(params, "ExpenseDate")).map(
        ({ machine, amount, correction }) => ({
          InstanceNo: machine.id,
          InstanceName: machine.name,
          Product: machine.product ?? "ECS",
          BillCategory: correction ? "transfer-manual" : "consume-use",
          Currency: "CNY",
          PayableAmount: amount.toFixed(2),
          Tag: JSON.stringify(machine.tags),
        }),
      );
      const { List, TotalCount } = byNumber(
        {
          PageSize: required(params, "Limit"),
          PageNumber: String(1 + Number(params.Offset ?? 0) / Number(params.Limit)),
        },
        300,
        ["List"],
        details,
      );
      return { List, Total: params.NeedRecordNum === "1" ? TotalCount : -1 };
    },
  },
  volc_observe: {
    GetMetricData: (params, place) => ({
      Data: {
        MetricDataResults: runningIn(place)
          .filter(({ id }) => nodesAskedFor(params).includes(id))
          .map((machine) => ({
            Dimensions: [{ Name: "ResourceID", Value: machine.id }],
            DataPoints: [{ Value: cpuUseOf(machine) }],
          })),
      },
    }),
  },
};
