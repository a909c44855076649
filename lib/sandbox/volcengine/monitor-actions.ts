import { objectsIn } from "@/lib/platform/json";
import { type Action, byNumber, listByToken, listParam, matches, type Params, required } from "../action";
import { chargesOn } from "../fleet/charges";
import { cpuUseOf, reclaimedIn, runningIn } from "../fleet/machines";
import { historyPoints, interruptionRate, meanSpotShare, spotPrice } from "../fleet/spot-market";
import { instanceType, zonesOf } from "./market";

export const SPOT_ACTIONS: Record<string, Action> = {
  DescribeSpotPriceHistory: listByToken(100, ["SpotPrices"], (params, { tenant, region }) => {
    const type = instanceType(required(params, "InstanceTypeId"));
    const zones = zonesOf(region).filter((zone) => matches(params.ZoneId, zone));
    return historyPoints(tenant, params.TimestampStart, params.TimestampEnd).flatMap((at) =>
      zones.map((ZoneId) => ({
        ZoneId,
        Timestamp: at.toISOString(),
        SpotPrice: spotPrice(tenant, type, ZoneId, at),
      })),
    );
  }),

  DescribeSpotAdvice: listByToken(100, ["AvailableSpotResources"], (params, { region }) =>
    listParam(params, "InstanceTypeIds").flatMap((InstanceType) =>
      zonesOf(region).map((ZoneId) => ({
        InstanceType,
        ZoneId,
        InterruptionRate: interruptionRate(InstanceType, ZoneId),
        AverageSpotDiscount: Math.round(100 * meanSpotShare(InstanceType, ZoneId)),
      })),
    ),
  ),

  DescribeSystemEvents: listByToken(100, ["SystemEvents"], (params, place) => {
    const from = Date.parse(required(params, "CreatedAtStart"));
    const to = Date.parse(required(params, "CreatedAtEnd")) + 999;
    return reclaimedIn(place, from, to).map(({ id, endedAt = 0 }) => ({
      ResourceId: id,
      CreatedAt: new Date(endedAt).toISOString(),
    }));
  }),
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
      const PageSize = required(params, "Limit");
      const PageNumber = String(1 + Number(params.Offset ?? 0) / Number(PageSize));
      const { List, TotalCount } = byNumber({ PageSize, PageNumber }, 300, ["List"], details);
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
