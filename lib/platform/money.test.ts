import { join } from "node:path";
import { Decimal } from "decimal.js";
import fc from "fast-check";
import ts from "typescript";
import { expect, test } from "vitest";
import { TypedAmount } from "@/lib/monitoring/costs/inputs";
import { inCents, total, totalAt, totalsOf } from "./money";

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

test("amounts are summed by currency, or at a rate", () => {
  const amounts = [
    { amount: "1", currency: "USD" },
    { amount: "7", currency: "CNY" },
    { amount: "0.1", currency: "USD" },
  ];
  expect(totalsOf(amounts)).toEqual([
    { amount: "7", currency: "CNY" },
    { amount: "1.1", currency: "USD" },
  ]);
  expect(totalAt((currency) => ({ CNY: "1", USD: "8" })[currency], amounts).toFixed()).toBe("15.8");
});

test("adding two amounts in any other way does not compile", () => {
  const lines = [
    "totalsOf([one, other]);",
    "total([one, other]);",
    "total([one.amount, other.amount]);",
    "one + other;",
    "new Decimal(one).plus(other);",
  ];
  const file = join(import.meta.dirname, "probe.ts");
  const text = `import { Decimal } from "decimal.js"; import { type Money, total, totalsOf } from "./money"; declare const one: Money, other: Money;\n${lines.join("\n")}`;
  const options = { strict: true, types: [], target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.Preserve };
  const host = ts.createCompilerHost(options);
  const { readFile } = host;
  host.readFile = (name) => (name === file ? text : readFile(name));
  const program = ts.createProgram([file], options, host);
  const source = program.getSourceFile(file);
  const refused = program
    .getSemanticDiagnostics(source)
    .map(({ start }) => lines[source.getLineAndCharacterOfPosition(start).line - 1]);
  expect([...new Set(refused)]).toEqual(lines.slice(1));
});
