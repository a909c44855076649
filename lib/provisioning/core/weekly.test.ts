import { expect, test } from "vitest";
import { nextAfter, Weekly } from "./weekly";

const weekly = (timeZone, time, days = [1, 2, 3, 4, 5, 6, 7]) =>
  Weekly.parse({ timeZone, entries: [{ days, time, sizes: {} }] });

test.each([
  [
    "Monday in Shanghai is still Sunday in UTC",
    weekly("Asia/Shanghai", "７：００", [1]),
    "2027-01-01T00:00Z",
    "2027-01-03T23:00Z",
  ],
  [
    "the hour follows summer time",
    weekly("Europe/Berlin", "08:00"),
    "2027-03-27T08:00Z",
    "2027-03-28T06:00Z",
  ],
  [
    "a skipped time comes an hour late",
    weekly("Europe/Berlin", "02:30"),
    "2027-03-27T08:00Z",
    "2027-03-28T01:30Z",
  ],
  ["a repeated time comes once", weekly("Europe/Berlin", "02:30"), "2027-10-31T01:31Z", "2027-11-01T01:30Z"],
])("%s", (_name, schedule, now, next) => {
  expect(nextAfter(schedule, new Date(now))).toEqual(new Date(next));
});

test("an unknown zone is refused", () => {
  expect(() => weekly("Mars/Olympus", "08:00")).toThrow("timeZone");
});
