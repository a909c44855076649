import { expect, test } from "vitest";
import { daysOfMonth, hoursByDay } from "@/lib/platform/calendar";
import { project } from "./outlook";

const spend = (day, billed, estimate = "0", recurring = billed) => ({
  day,
  billed,
  recurring,
  estimate,
  saved: "0",
});

test("the forecast is settled bills, estimates for late days, and the burn rate to the end of the month", () => {
  // Noon of 3 June in UTC+8. The 1st is settled, with a purchase of 1,000; the 2nd is billed in part.
  const days = [
    spend("2026-05-31", "999"),
    spend("2026-06-01", "1264", "240", "264"),
    spend("2026-06-02", "100", "240"),
    spend("2026-06-03", "0", "120"),
  ];
  expect(project(days, "10", "24", new Date("2026-06-03T04:00Z"))).toMatchObject({
    billed: "1364",
    forecast: (1264 + 264 + 132 + 11 * (27 * 24 + 12)).toFixed(2),
    latestDay: "264.00",
    usualDay: undefined,
  });
});

test("days follow UTC+8", () => {
  expect(hoursByDay(new Date("2026-12-31T15:00Z"), new Date("2026-12-31T18:30Z"))).toEqual([
    ["2026-12-31", 1],
    ["2027-01-01", 2.5],
  ]);
  expect(daysOfMonth("2028-02")).toEqual({ from: "2028-02-01", to: "2028-02-29" });
});
