import { expect, test } from "vitest";
import { daysOfMonth, hoursByDay } from "@/lib/platform/calendar";
import { spentOn } from "./spent";

// Noon of 3 June in UTC+8, when the 1st is the last settled day.
const NOW = new Date("2026-06-03T04:00Z");
const NOTHING = { billed: "0", recurring: "0", estimate: "0", ordered: "0", unbilled: "0" };

test.each([
  ["a settled day is its bill", "06-01", { billed: "1264", recurring: "264", estimate: "300" }, "1264"],
  ["or its estimate, where there is no bill", "06-01", { estimate: "240", unbilled: "240" }, "240"],
  [
    "a day that is billed in part is its estimate and the rest",
    "06-02",
    { billed: "100", recurring: "100", estimate: "240" },
    "264",
  ],
  ["today has the rest of its hours so far", "06-03", { estimate: "120" }, "132"],
  ["a subscription counts from its order", "06-03", { ordered: "1000" }, "1012"],
  ["and only once when it is billed", "06-03", { ordered: "1000", billed: "1000" }, "1012"],
  ["a refund counts", "06-03", { billed: "-10" }, "2"],
])("%s", (_name, day, spend, likely) => {
  expect(spentOn({ ...NOTHING, ...spend, day: `2026-${day}` }, "24", NOW).likely).toBe(likely);
});

test("days follow UTC+8", () => {
  expect(hoursByDay(new Date("2026-12-31T15:00Z"), new Date("2026-12-31T18:30Z"))).toEqual([
    ["2026-12-31", 1],
    ["2027-01-01", 2.5],
  ]);
  expect(daysOfMonth("2028-02")).toEqual({ from: "2028-02-01", to: "2028-02-29" });
});
