import { expect, test } from "vitest";
import { ratesUsed } from "./exchange";
import { exchangeRate } from "./money";

const rates = [
  { currency: "USD", into: "CNY", since: "2027-02-01", rate: "9" },
  { currency: "CNY", into: "USD", since: "2027-01-10", rate: "0.125" },
  { currency: "USD", into: "CNY", since: "2026-06-01", rate: "7" },
];

test("the rate of a day is the last one between the two currencies, whichever way it was written", () => {
  const on = (day) => exchangeRate(rates, "USD", "CNY", day);
  expect(["2020-01-01", "2027-01-09", "2027-01-10", "2027-02-01"].map(on)).toEqual(["7", "7", "8", "9"]);
  expect(exchangeRate(rates, "EUR", "CNY", "2027-01-10")).toBeUndefined();
});

test("a total names the rates of its own days, and not next month's", () => {
  const used = (from, to) => ratesUsed(rates, "USD", "CNY", { from, to }).map(({ rate }) => rate);
  expect(used("2027-01-01", "2027-01-05")).toEqual(["7"]);
  expect(used("2027-01-01", "2027-01-31")).toEqual(["7", "0.125"]);
});
