import { tz } from "@date-fns/tz";
import { addDays, addMonths, eachDayOfInterval, format, max, min, parseISO } from "date-fns";
import { millisecondsInHour } from "date-fns/constants";

/** Alibaba Cloud and Volcengine bill by the day in UTC+8, so every day and month of spend is counted there. */
const BILLING_ZONE = { in: tz("Asia/Shanghai") };

export function dayOf(time: Date): string {
  return format(time, "yyyy-MM-dd", BILLING_ZONE);
}

export function startOf(day: string): Date {
  return new Date(parseISO(day, BILLING_ZONE));
}

export function shiftDay(day: string, days: number): string {
  return dayOf(addDays(startOf(day), days, BILLING_ZONE));
}

export function monthOf(day: string): string {
  return day.slice(0, 7);
}

export function shiftMonth(month: string, months: number): string {
  return monthOf(dayOf(addMonths(startOf(`${month}-01`), months, BILLING_ZONE)));
}

/** Both ends belong to it. */
export interface DayRange {
  from: string;
  to: string;
}

export function daysOfMonth(month: string): DayRange {
  return { from: `${month}-01`, to: shiftDay(`${shiftMonth(month, 1)}-01`, -1) };
}

export function eachDay({ from, to }: DayRange): string[] {
  return from > to
    ? []
    : eachDayOfInterval({ start: startOf(from), end: startOf(to) }, BILLING_ZONE).map(dayOf);
}

export function hoursBetween(from: Date, to: Date): number {
  return (to.getTime() - from.getTime()) / millisecondsInHour;
}

/** How a stretch of time falls on days. */
export function hoursByDay(from: Date, to: Date): [day: string, hours: number][] {
  return eachDay({ from: dayOf(from), to: dayOf(to) })
    .map((day): [string, number] => [
      day,
      hoursBetween(max([from, startOf(day)]), min([to, startOf(shiftDay(day, 1))])),
    ])
    .filter(([, hours]) => hours > 0);
}
