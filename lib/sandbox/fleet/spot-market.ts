import { min, subDays, subHours } from "date-fns";
import { millisecondsInHour } from "date-fns/constants";
import { range, round, uniq } from "es-toolkit";
import type { MarketShock } from "@/lib/clouds/types";
import type { PricedType } from "../machine";
import { noise } from "../noise";
import { refuseIf } from "../refusal";
import { Tenant } from "../tenant";

const OUTAGE_HOURS = 6;

function isShocked({ shocks }: Tenant, typeId: string, kind: MarketShock, at: Date): boolean {
  return shocks.some(
    (shock) => shock.instanceType === typeId && shock.kind === kind && shock.from <= +at && +at < shock.until,
  );
}

/** Between a tenth and four tenths of the on-demand price, moving from hour to hour. A spike nearly reaches it. */
export function spotPrice(tenant: Tenant, type: PricedType, zone: string, at = tenant.now): number {
  const wave = Math.sin(Math.floor(+at / millisecondsInHour) / 9 + 7 * noise("phase", type.id, zone));
  const share = isShocked(tenant, type.id, "priceSpike", at)
    ? 0.95
    : 0.15 + 0.2 * noise("level", type.id, zone) + 0.05 * wave;
  return round(type.hourly * share, 3);
}

/** In percent. The cheapest markets are the most crowded. */
export function interruptionRate(typeId: string, zone: string): number {
  return Math.round(1 + 14 * (1 - noise("level", typeId, zone)) ** 2);
}

export function hasSpotStock(tenant: Tenant, typeId: string, zone: string, at = tenant.now): boolean {
  const spell = Math.floor(+at / millisecondsInHour / OUTAGE_HOURS);
  const outage =
    tenant.stirred && 100 * noise("outage", typeId, zone, spell) < interruptionRate(typeId, zone);
  return !outage && !isShocked(tenant, typeId, "soldOut", at);
}

/** The times between two at which a market may change, after the hour that holds the first. */
export function turningPoints({ shocks }: Tenant, from: Date, to: Date): Date[] {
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

/** The period that a price history call asks for, as ECS checks it. */
export function historyPoints(tenant: Tenant, start: string | undefined, end: string | undefined): Date[] {
  refuseIf(
    [start, end].some((time) => time && !/^[\d-]{10}T[\d:]{8}Z$/.test(time)),
    "InvalidParameter",
    "A time is UTC, without milliseconds.",
  );
  const to = min([end ?? tenant.now, tenant.now]);
  const from = start ? new Date(start) : subHours(to, 3);
  refuseIf(from < subDays(to, 30), "InvalidParameter", "The history is at most 30 days long.");
  return turningPoints(tenant, from, to);
}
