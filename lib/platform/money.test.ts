import { Decimal } from "decimal.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TypedAmount } from "@/lib/monitoring/costs/inputs";
import { inCents, total } from "./money";

test("parts rounded to cents add up to their rounded total, and none moves by a cent", () => {
  const amounts = fc.array(
    fc.integer({ min: -1e7, max: 1e9 }).map((units) => new Decimal(units).div(1e4).toFixed()),
  );
  fc.assert(
    fc.property(amounts, (parts) => {
      const cents = inCents(parts);
      expect(new Decimal(total(cents)).minus(total(parts)).abs().lte(0.005)).toBe(true);
      cents.forEach((part, index) => expect(new Decimal(part).minus(parts[index]).abs().lt(0.01)).toBe(true));
    }),
    { seed: 1 },
  );
});

test.each([
  [" 1500 ", "1500"],
  ["１２，５", "12.5"],
  ["20 000", "20000"],
  [7.25, "7.25"],
  ["1,500", undefined],
  ["0", undefined],
  ["-4", undefined],
  ["1e9", undefined],
])("the amount %j is %j", (typed, amount) => expect(TypedAmount.safeParse(typed).data).toBe(amount));
