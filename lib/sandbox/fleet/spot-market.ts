import { min, subDays, subHours } from "date-fns";
import { millisecondsInHour } from "date-fns/constants";
import { range, rangeRight, round, uniq } from "es-toolkit";
import { LRUCache } from "lru-cache";
import type { MarketShock } from "@/lib/clouds/types";
import type { PricedType } from "../machine";
import { noise } from "../noise";
import { refuseIf } from "../refusal";
import type { Tenant } from "../tenant";

const OUTAGE_HOURS = 6;

function isShocked({ shocks }: Tenant, typeId: string, kind: MarketShock, at: Date): boolean {
  return shocks.some(
    (shock) => shock.instanceType === typeId && shock.kind === kind && shock.from <= +at && +at < shock.until,
  );
}

export const USUAL_SPOT_SHARE = 0.25;
const STEP_HOURS = 6;
const STEPS_PER_REGIME = 36;
const SPIKE_HOURS = 3;

/** A market's mean price as a share of the on-demand one, without its spikes. */
export function meanSpotShare(typeId: string, zone: string): number {
  return 0.15 + 0.15 * noise("level", typeId, zone);
}

/** Prices are cached, because each takes many hashes and bills ask for the same ones often. */
const plateaus = new LRUCache<string, number, [typeId: string, zone: string, step: number]>({
  max: 20_000,
  memoMethod(_key, _old, { context: [typeId, zone, step] }) {
    // A price holds for a day on average. Each market also moves to a new level every nine days.
    const position = step + Math.floor(STEPS_PER_REGIME * noise("phase", typeId, zone));
    const regime = Math.floor(position / STEPS_PER_REGIME);
    const since =
      rangeRight(regime * STEPS_PER_REGIME, position + 1).find(
        (one) => noise("moves", typeId, zone, one) < 0.25,
      ) ?? regime * STEPS_PER_REGIME;
    return (
      meanSpotShare(typeId, zone) +
      0.08 * (noise("regime", typeId, zone, regime) - 0.5) +
      0.04 * (noise("step", typeId, zone, since) - 0.5)
    );
  },
});

/**
 * A price moves in steps and spikes about every ten days, the same in every installation. A spike passes four
 * tenths of the on-demand price only with simulated activity or on request.
 */
export function spotPrice(tenant: Tenant, type: PricedType, zone: string, at = tenant.now): number {
  const hour = Math.floor(+at / millisecondsInHour);
  const step = Math.floor(hour / STEP_HOURS);
  const plateau = plateaus.memo(`${type.id} ${zone} ${step}`, { context: [type.id, zone, step] });
  const spike = noise("spike", type.id, zone, Math.floor(hour / SPIKE_HOURS)) / 0.0125;
  const natural =
    spike < 1 && !isShocked(tenant, type.id, "calm", at)
      ? Math.min(plateau * (1.6 + 1.2 * spike), tenant.simulatesActivity ? 0.95 : 0.4)
      : plateau;
  return round(type.hourly * (isShocked(tenant, type.id, "priceSpike", at) ? 0.95 : natural), 3);
}

/** Gives the rate in percent. The cheapest markets are the most crowded. */
export function interruptionRate(typeId: string, zone: string): number {
  return Math.round(1 + 14 * (1 - noise("level", typeId, zone)) ** 2);
}

export function hasSpotStock(tenant: Tenant, typeId: string, zone: string, at = tenant.now): boolean {
  const outagePeriod = Math.floor(+at / millisecondsInHour / OUTAGE_HOURS);
  const outage =
    tenant.simulatesActivity &&
    100 * noise("outage", typeId, zone, outagePeriod) < interruptionRate(typeId, zone);
  return !outage && !isShocked(tenant, typeId, "soldOut", at);
}

/** Lists the times at which a market may change, from the start of the hour of `from` until `to`. */
export function priceChangeTimes({ shocks }: Tenant, from: Date, to: Date): Date[] {
  const hours = range(Math.floor(+from / millisecondsInHour), Math.floor(+to / millisecondsInHour) + 1).map(
    (hour) => hour * millisecondsInHour,
  );
  const edges = shocks
    .flatMap((shock) => [shock.from, shock.until])
    .filter((time) => time >= (hours[0] ?? Infinity) && time <= +to);
  return uniq([...hours, ...edges])
    .sort((one, other) => one - other)
    .map((time) => new Date(time));
}

/** Checks the period of a price history call as ECS does, and returns the times to report. */
export function historyPoints(tenant: Tenant, start: string | undefined, end: string | undefined): Date[] {
  refuseIf(
    [start, end].some((time) => time && !/^[\d-]{10}T[\d:]{8}Z$/.test(time)),
    "InvalidParameter",
    "A time is UTC, without milliseconds.",
  );
  const to = min([end ?? tenant.now, tenant.now]);
  const from = start ? new Date(start) : subHours(to, 3);
  refuseIf(from < subDays(to, 30), "InvalidParameter", "The history is at most 30 days long.");
  return priceChangeTimes(tenant, from, to);
}
