import { expect, test } from "vitest";
import { AppError } from "@/lib/platform/errors";
import { NO_COST } from "./price";
import { monthlyChange, quotePrice } from "./quote-price";

const QUOTES = { tenth: ["0.1", "CNY"], term: ["1460", "CNY"], dollar: ["1", "USD"] };
const catalog = {
  async quote({ instanceType }) {
    if (!QUOTES[instanceType]) throw new AppError("cloudError", { params: { code: "Forbidden.RAM" } });
    const [amount, currency] = QUOTES[instanceType];
    return { amount, currency, at: "2026-01-01T00:00:00.000Z" };
  },
};
const item = (instanceType, quantity = 1, term?) => ({
  label: "compute",
  quantity,
  machine: { instanceType, term },
});

test("adds decimals exactly, and spreads a subscription over its term", async () => {
  const price = await quotePrice([item("tenth", 3), item("term", 2, { unit: "Month", count: 2 })], catalog);
  expect(price.totals).toEqual([{ currency: "CNY", hourly: "2.3", monthly: "1679", upfront: "2920" }]);
  expect(monthlyChange(price, NO_COST)).toEqual({ amount: "-1679", currency: "CNY" });
});

test("never adds two currencies", async () => {
  const price = await quotePrice([item("tenth"), item("dollar")], catalog);
  expect(price.totals.map(({ currency, hourly }) => [currency, hourly])).toEqual([
    ["CNY", "0.1"],
    ["USD", "1"],
  ]);
  expect(monthlyChange(NO_COST, price)).toBeUndefined();
});

test("a refused quote is unknown, not zero", async () => {
  const price = await quotePrice([item("tenth"), item("refused")], catalog);
  expect(price.lines[1]).toMatchObject({ problem: "Forbidden.RAM" });
  expect(price.lines[1].amounts).toBeUndefined();
  expect(monthlyChange(NO_COST, price)).toBeUndefined();
});
