import { pick, round } from "es-toolkit";
import { monthOf } from "@/lib/platform/calendar";
import { type Action, byNumber, byToken, isoSeconds, listParam, required } from "../action";
import { chargesOn } from "../fleet/charges";
import { cpuUseOf, reclaimedIn, runningIn } from "../fleet/machines";
import { historyPoints, interruptionRate, spotPrice } from "../fleet/spot-market";
import { refuseIf } from "../refusal";
import { instanceType, stockOf, zonesOf } from "./market";

const HISTORY_PAGE = 1000;

function zonesSelling(typeId: string, region: string): string[] {
  return zonesOf(region).filter((zone) => stockOf(instanceType(typeId), zone));
}

export const SPOT_ACTIONS: Record<string, Action> = {
  DescribeSpotPriceHistory(params, { tenant, region }) {
    required(params, "NetworkType");
    const type = instanceType(required(params, "InstanceType"));
    const zones = zonesSelling(type.id, region);
    const points = historyPoints(tenant, params.StartTime, params.EndTime).flatMap((at) =>
      zones.map((zone) => ({ at, zone })),
    );
    const end = Number(params.Offset ?? 0) + HISTORY_PAGE;
    const SpotPriceType = points.slice(end - HISTORY_PAGE, end).map(({ at, zone }) => ({
      ZoneId: zone,
      Timestamp: isoSeconds(at),
      SpotPrice: spotPrice(tenant, type, zone, at),
      OriginPrice: round(type.hourly, 4),
    }));
    return { Currency: "CNY", SpotPrices: { SpotPriceType }, NextOffset: end < points.length ? end : 0 };
  },

  DescribeSpotAdvice(params, { region }) {
    const types = listParam(params, "InstanceTypes");
    refuseIf(types.length > 10, "InvalidParameter", "At most 10 types can be asked for.");
    const AvailableSpotZone = zonesOf(region).map((ZoneId) => ({
      ZoneId,
      AvailableSpotResources: {
        AvailableSpotResource: types.map((InstanceType) => ({
          InstanceType,
          InterruptionRate: interruptionRate(InstanceType, ZoneId),
        })),
      },
    }));
    return { AvailableSpotZones: { AvailableSpotZone } };
  },
};

export const CLOUD_MONITOR_ACTIONS: Record<string, Action> = {
  DescribeSystemEventAttribute(params, place) {
    const events = reclaimedIn(
      place,
      Number(required(params, "StartTime")),
      Number(required(params, "EndTime")),
    ).map(({ id, endedAt }) => ({
      Name: "Instance:PreemptibleInstanceInterruption",
      ResourceId: `acs:ecs:${place.region}:0:instance/${id}`,
      Time: endedAt,
    }));
    return {
      Success: "true",
      ...pick(byNumber(params, 100, ["SystemEvents", "SystemEvent"], events), ["SystemEvents"]),
    };
  },

  DescribeMetricLast(params, place) {
    const machines = runningIn(place).filter(({ id }) => required(params, "Dimensions").includes(`"${id}"`));
    refuseIf(machines.length > 50, "InvalidParameter", "At most 50 instances can be asked for.");
    return {
      Success: true,
      Datapoints: JSON.stringify(
        machines.map((machine) => ({ instanceId: machine.id, Average: cpuUseOf(machine) })),
      ),
    };
  },
};

export const BILLING_ACTIONS: Record<string, Action> = {
  QueryAccountBalance: (_params, { tenant }) => ({
    Success: true,
    Data: { AvailableAmount: tenant.isFresh ? "0.00" : "100,000.00", Currency: "CNY" },
  }),
  DescribeInstanceBill(params, { tenant }) {
    const day = required(params, "BillingDate");
    if (monthOf(day) !== params.BillingCycle)
      return { Success: false, Code: "InvalidParameter", Message: "The date lies outside the cycle." };
    const items = chargesOn(tenant, day).map(({ machine, amount, correction }) => ({
      InstanceID: machine.id,
      NickName: machine.name,
      ProductCode: machine.product ?? "ecs",
      Item: correction ? "Adjustment" : "PayAsYouGoBill",
      Currency: "CNY",
      PretaxAmount: amount,
      Tag: Object.entries(machine.tags)
        .map(([key, value]) => `key:${key} value:${value}`)
        .join("; "),
    }));
    return { Success: true, Data: byToken(params, 300, ["Items"], items) };
  },
};
