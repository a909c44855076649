import { zipObject } from "es-toolkit";
import * as z from "zod";
import { type Billing, BILLINGS } from "@/lib/clouds/billing";
import { invalid } from "@/lib/platform/errors";
import { typedNumber, TypedText } from "@/lib/platform/input";
import { type FileIssue, firstIssues, type Issue, toIssues } from "@/lib/platform/issues";
import { TypedCurrency } from "../costs/inputs";
import { isSignOf, splitSigns } from "./currency-signs";
import { sheetLines, word } from "./sheet-lines";

const BILLING_WORDS: Record<string, Billing> = {
  "": "onDemand",
  ondemand: "onDemand",
  payasyougo: "onDemand",
  postpaid: "onDemand",
  spot: "spot",
  preemptible: "spot",
  subscription: "subscription",
  prepaid: "subscription",
};

export const SheetRow = z.object({
  item: TypedText.toLowerCase()
    .min(1, "required")
    .max(128)
    .refine((item) => !/\p{Cc}/u.test(item), "malformed"),
  region: TypedText.toLowerCase()
    .regex(/^[a-z\d-]{0,64}$/, "malformed")
    .default(""),
  billing: z
    .string()
    .default("")
    .transform((typed) => new Map(Object.entries(BILLING_WORDS)).get(word(typed)) ?? typed)
    .pipe(z.enum(BILLINGS)),
  // A spreadsheet writes a small price as 7E-04.
  price: z.preprocess(
    (raw) =>
      typeof raw === "string" && /^[\d.]+e[+-]?\d{1,2}$/i.test(raw.trim()) ? Number(raw).toFixed(12) : raw,
    typedNumber(z.number().positive().max(1e9)),
  ),
  currency: TypedCurrency,
});
export type SheetRow = z.output<typeof SheetRow>;

const DECIMAL_COMMA = /,(\d{1,2}|\d{4,})$|^0,/;
const POINT_OR_THOUSANDS = /^[1-9]\d{0,2}\.\d{3}$/;

/** With `commas`, other prices of the sheet have a decimal comma, so a point may mark thousands. */
function readRow(cells: Record<string, string | undefined>, commas: boolean): SheetRow | Issue[] {
  const { number, signs } = splitSigns(cells.price ?? "");
  if (!number) return [{ path: "price", code: "required" }];
  const { data: row, error } = SheetRow.safeParse({ ...cells, price: number });
  if (error) return toIssues(error);
  const { currency } = row;
  const sign = signs.find((one) => !isSignOf(currency, one));
  if (sign) return [{ path: "price", code: "otherCurrency", params: { sign, currency } }];
  return commas && POINT_OR_THOUSANDS.test(number) ? [{ path: "price", code: "ambiguousPoint" }] : row;
}

/** Reads a price sheet, or throws each fault with its line. */
export function readSheet(csv: string): SheetRow[] {
  const { columns, rows } = sheetLines(csv);
  const names = Object.keys(SheetRow.shape);
  const twice = names.filter((name) => columns.indexOf(name) !== columns.lastIndexOf(name));
  if (twice.length > 0)
    throw invalid([{ path: "csv", code: "columnsTwice", params: { columns: twice.join(", ") } }]);
  if (rows.length === 0) throw invalid([{ path: "csv", code: "noPrices" }]);

  const places = names.map((name) => columns.indexOf(name));
  const named = rows.map((row) => ({
    ...row,
    cells: zipObject(
      names,
      places.map((place) => row.cells[place]),
    ),
  }));
  const commas = named.some(({ cells }) => DECIMAL_COMMA.test(splitSigns(cells.price ?? "").number));
  const prices = new Map<string, SheetRow>();
  const issues = named.flatMap(({ line, cells, broken }): FileIssue[] => {
    const row = broken ? [{ path: "", code: "cellsAmiss" }] : readRow(cells, commas);
    if (Array.isArray(row)) return row.map((issue) => ({ ...issue, line }));
    const key = `${row.item} ${row.region} ${row.billing}`;
    const { price, currency } = prices.get(key) ?? row;
    if (price !== row.price || currency !== row.currency) return [{ line, path: "", code: "pricedTwice" }];
    prices.set(key, row);
    return [];
  });
  if (issues.length > 0) throw invalid(firstIssues(issues));
  return [...prices.values()];
}
