import { difference, intersection, uniqBy } from "es-toolkit";
import Papa from "papaparse";
import * as z from "zod";
import { type Billing, BILLINGS } from "@/lib/clouds/billing";
import { invalid } from "@/lib/platform/errors";
import { typedNumber, TypedText } from "@/lib/platform/input";
import { type Issue, toIssues } from "@/lib/platform/issues";
import { foldText } from "@/lib/platform/typing";
import { TypedCurrency } from "../costs/inputs";
const MOST_ROWS = 5000;

function word(typed: string): string {
  return foldText(typed)
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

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
const COLUMN_WORDS: Record<string, string> = {
  type: "item",
  instancetype: "item",
  amount: "price",
  hourly: "price",
};

export const SheetRow = z.object({
  item: TypedText.toLowerCase().min(1, "required").max(128),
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

/** Reads a price sheet, or throws each fault with its row. */
export function readSheet(csv: string): SheetRow[] {
  const { data, errors, meta } = Papa.parse<Record<string, string>>(csv.replace(/\r\n?/g, "\n").trim(), {
    header: true,
    skipEmptyLines: "greedy",
    preview: MOST_ROWS + 1,
    transformHeader: (name) => new Map(Object.entries(COLUMN_WORDS)).get(word(name)) ?? word(name),
  });
  const lacking = difference(["item", "price", "currency"], meta.fields ?? []);
  if (lacking.length > 0)
    throw invalid([{ path: "csv", code: "columnsMissing", params: { columns: lacking.join(", ") } }]);
  const twice = intersection(Object.values(meta.renamedHeaders ?? {}), Object.keys(SheetRow.shape));
  if (twice.length > 0)
    throw invalid([{ path: "csv", code: "columnsTwice", params: { columns: twice.join(", ") } }]);
  if (data.length > MOST_ROWS)
    throw invalid([{ path: "csv", code: "maxItems", params: { limit: MOST_ROWS } }]);
  const at = (index = 0): string => `row ${index + 1}`;
  const broken = errors.filter(({ code }) => code !== "UndetectableDelimiter" && code !== "TooFewFields");
  if (broken.length > 0) throw invalid(broken.map(({ row }) => ({ path: at(row), code: "cellsAmiss" })));
  const rows = data.map((row) => SheetRow.safeParse(row));
  const seen = new Map<string, string>();
  const issues = rows.flatMap(({ error, data: row }, index): Issue[] => {
    if (error) return toIssues(error, at(index));
    const [key, price] = [`${row.item} ${row.region} ${row.billing}`, `${row.price} ${row.currency}`];
    if (!seen.has(key)) seen.set(key, price);
    return seen.get(key) === price ? [] : [{ path: at(index), code: "pricedTwice" }];
  });
  if (issues.length > 0) throw invalid(issues);
  return uniqBy(
    rows.flatMap(({ data: row }) => row ?? []),
    ({ item, region, billing }) => `${item} ${region} ${billing}`,
  );
}
