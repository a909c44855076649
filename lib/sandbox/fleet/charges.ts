import { min } from "date-fns";
import { millisecondsInHour } from "date-fns/constants";
import { round, sumBy } from "es-toolkit";
import { hoursBetween, shiftDay, startOf } from "@/lib/platform/calendar";
import type { Machine } from "../machine";
import { noise } from "../noise";
import type { Tenant } from "../tenant";
import { machinesOf } from "./machines";
import { spotPrice, priceChangeTimes } from "./spot-market";

/** A day's bill appears `LATE_HOURS` after the day ends, and some lines change after `CORRECTED_HOURS`. */
const LATE_HOURS = 6;
const CORRECTED_HOURS = 54;

export interface Charge {
  machine: Machine;
  amount: number;
  onDemand: number;
  correction?: boolean;
}

export function chargesBetween(tenant: Tenant, from: Date, until: Date): Charge[] {
  const to = min([until, tenant.now]);
  const points = priceChangeTimes(tenant, from, to);
  return machinesOf(tenant).flatMap((machine) => {
    const { type, zone, startedAt, endedAt = Infinity, pauses = [] } = machine;
    if (startedAt >= +to || endedAt <= +from) return [];
    const parts = points.map((at, index) => {
      const [start, end] = [Math.max(+at, +from, startedAt), Math.min(+(points[index + 1] ?? to), endedAt)];
      const paused = sumBy(pauses, ({ from, until = Infinity }) =>
        Math.max(0, Math.min(end, until) - Math.max(start, from)),
      );
      const hours = (Math.max(0, end - start) - paused) / millisecondsInHour;
      return {
        hours,
        price: hours > 0 && machine.billing === "spot" ? spotPrice(tenant, type, zone, at) : type.hourly,
      };
    });
    const amount = sumBy(parts, ({ hours, price }) => hours * price);
    const onDemand = type.hourly * sumBy(parts, ({ hours }) => hours);
    return [{ machine, amount: round(amount, 4), onDemand: round(onDemand, 4) }];
  });
}

export function chargesOn(tenant: Tenant, day: string): Charge[] {
  const end = startOf(shiftDay(day, 1));
  const age = hoursBetween(end, tenant.now);
  const charges = age < LATE_HOURS ? [] : chargesBetween(tenant, startOf(day), end);
  const corrected = charges.filter(
    ({ machine }) => age >= CORRECTED_HOURS && noise("correction", machine.id, day) < 0.05,
  );
  return [
    ...charges,
    ...corrected.map((charge) => ({ ...charge, amount: -round(charge.amount / 10, 4), correction: true })),
  ];
}
