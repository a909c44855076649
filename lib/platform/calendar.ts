import { max, min } from "date-fns";
import { millisecondsInDay, millisecondsInHour } from "date-fns/constants";
import { range } from "es-toolkit";

/** Alibaba Cloud and Volcengine bill by the day in UTC+8, so every day and month of spend is counted there. */
const BILLING_OFFSET_MS = 8 * millisecondsInHour;

/** Every date that Slipway takes lies in these days. */
export const CALENDAR: DayRange = { from: "2000-01-01", to: "2099-12-31" };

/** An earlier release could store any day, so this moves one into the calendar. */
export function clampDay(day: string): string {
  const { from, to } = CALENDAR;
  return day < from ? from : day > to ? to : day;
}

export function dayOf(time: Date): string {
  return new Date(time.getTime() + BILLING_OFFSET_MS).toISOString().slice(0, 10);
}

export function startOf(day: string): Date {
  return new Date(Date.parse(day) - BILLING_OFFSET_MS);
}

export function shiftDay(day: string, days: number): string {
  return dayOf(new Date(startOf(day).getTime() + days * millisecondsInDay));
}

export function monthOf(day: string): string {
  return day.slice(0, 7);
}

export function shiftMonth(month: string, months: number): string {
  const first = new Date(month);
  first.setUTCMonth(first.getUTCMonth() + months);
  return monthOf(first.toISOString());
}

/** A range includes both of its ends. */
export interface DayRange {
  from: string;
  to: string;
}

export function daysOfMonth(month: string): DayRange {
  return { from: `${month}-01`, to: shiftDay(`${shiftMonth(month, 1)}-01`, -1) };
}

export function eachDay({ from, to }: DayRange): string[] {
  const count = hoursBetween(startOf(from), startOf(to)) / 24 + 1;
  return range(0, count).map((days) => shiftDay(from, days));
}

export function hoursBetween(from: Date, to: Date): number {
  return (to.getTime() - from.getTime()) / millisecondsInHour;
}

/** Splits a span of time into the hours that fall on each day. */
export function hoursByDay(from: Date, to: Date): [day: string, hours: number][] {
  return eachDay({ from: dayOf(from), to: dayOf(to) })
    .map((day): [string, number] => [
      day,
      hoursBetween(max([from, startOf(day)]), min([to, startOf(shiftDay(day, 1))])),
    ])
    .filter(([, hours]) => hours > 0);
}
