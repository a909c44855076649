import { attempt } from "es-toolkit";
import { expect, test } from "vitest";
import { readSheet } from "./read-sheet";

test.each([
  ["as it is", "item,billing,price,currency\nm7i.large,spot,0.05,USD"],
  [
    "from a spreadsheet in Europe",
    "\uFEFFInstance type;Billing;Price;Currency\r\n M7i.Large ;Spot;0,05;usd\r\n;;;\r\n",
  ],
  ["with an exponent and mixed line ends", "item,billing,price,currency\r\n\nm7i.large,spot,5E-02,USD\r"],
  ["under a title", 'Prices, "agreed" 2027\n\nitem;billing;price;currency\nm7i.large;spot;0,05;USD'],
  ["under Excel's separator line", "\uFEFFsep=;\r\nitem;billing;price;currency\r\nm7i.large;spot;0,05;USD"],
  ["with empty columns", ",item,billing,price,currency,,\n,m7i.large,spot,0.05,USD,,,"],
  [
    "with tabs and full-width digits",
    "item\tbilling\tprice\tcurrency\n\nm7i.large\tspot\t０．０５\tUSD\nm7i.large\tspot\t0.05\tUSD",
  ],
])("reads a price sheet %s", (_how, csv) => {
  expect(readSheet(csv)).toEqual([
    { item: "m7i.large", region: "", billing: "spot", price: 0.05, currency: "USD" },
  ]);
});

test.each([
  ["item,price\na,1", "columnsMissing"],
  ["item,price,amount,currency\na,1,2,USD", "columnsTwice"],
  ["item,price,currency\na,0,05,USD", "cellsAmiss"],
  ['item,price,currency\na,"1,500",USD', "ambiguousNumber"],
  ["item;price;currency\na;1.500;USD\nb;0,5;USD", "ambiguousPoint"],
  ["item,price,currency\na,$1,CNY", "otherCurrency"],
  ["item,price,currency\na,US$1,CAD", "otherCurrency"],
  ["item,price,currency\na,1 EUR,USD", "otherCurrency"],
  ["item,price,currency\na,1k,USD", "wrongType"],
  ["item,price,currency\na,,USD", "required"],
  ['item,price,currency\n"a\nb",1,USD', "malformed"],
  ["item,price,currency", "noPrices"],
  ["item,price,currency\na,1,USD\nA,2,USD", "pricedTwice"],
])("refuses the sheet %j", (csv, code) => {
  expect(() => readSheet(csv)).toThrow(
    expect.objectContaining({
      problem: expect.objectContaining({ issues: [expect.objectContaining({ code })] }),
    }),
  );
});

test.each([
  ["$0.19", "USD", 0.19],
  ["US$ 0.19", "USD", 0.19],
  ["0.19 usd", "USD", 0.19],
  ["￥1,234.5", "CNY", 1234.5],
  ["1.5元", "CNY", 1.5],
  ["1 234,5", "EUR", 1234.5],
  ["1\u202F234,567 €", "EUR", 1234.567],
  ["1.234,5", "EUR", 1234.5],
  ["1'234.5", "CHF", 1234.5],
  ["1,234,567", "JPY", 1_234_567],
  ["1.500", "USD", 1.5],
])("reads the price %s in %s", (price, currency, amount) => {
  expect(readSheet(`item;price;currency\na;${price};${currency}`)).toMatchObject([
    { price: amount, currency },
  ]);
});

test("names each fault by its line in the file", () => {
  const csv =
    'Prices\n\nitem,price,currency,remark\na,1,USD,"two\nlines"\n\nb,soon,USD\r\na,2,USD\nc,1,USD,,5';
  expect(attempt(() => readSheet(csv))[0].problem.issues).toMatchObject([
    { line: 7, path: "price" },
    { line: 8, code: "pricedTwice" },
    { line: 9, code: "cellsAmiss" },
  ]);
});
