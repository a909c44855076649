import { Decimal } from "decimal.js";
import { sortBy, uniqWith } from "es-toolkit";
import * as z from "zod";
import { foldNumber } from "@/lib/spec/typing";

/** Money that may be added up: one currency, and either real or the Sandbox's. */
export const Purse = z.object({ currency: z.string().regex(/^[A-Z]{3}$/), sandbox: z.boolean() });
export type Purse = z.infer<typeof Purse>;

type MaybePurse = { currency: string | null; sandbox: boolean };

/** Real money first. */
export function pursesAmong(rows: MaybePurse[]): Purse[] {
  const purses = rows.flatMap(({ currency, sandbox }) => (currency ? [{ currency, sandbox }] : []));
  return sortBy(uniqWith(purses, isSamePurse), ["sandbox", "currency"]);
}

export function isSamePurse(one: MaybePurse, other: Purse): boolean {
  return one.currency === other.currency && one.sandbox === other.sandbox;
}

export function total(amounts: (Decimal.Value | null | undefined)[]): string {
  return amounts.reduce<Decimal>((sum, amount) => sum.plus(amount ?? 0), new Decimal(0)).toFixed();
}

/** Rounds to cents so that the parts still add up to their rounded total. None moves by a whole cent. */
export function inCents(amounts: string[]): string[] {
  const rounded = (sum: Decimal): Decimal => sum.plus(0.005).toDecimalPlaces(2, Decimal.ROUND_FLOOR);
  let sum = new Decimal(0);
  return amounts.map((amount) => {
    const before = rounded(sum);
    sum = sum.plus(amount);
    return rounded(sum).minus(before).toFixed(2);
  });
}

/** A sum of money as people type it. */
export const TypedAmount = z
  .union([z.string().max(40), z.number()])
  .transform((typed) => foldNumber(String(typed)).replace(/(?<=\d)\s(?=\d{3})/g, ""))
  .pipe(
    z
      .string()
      .min(1, { error: "required", abort: true })
      .refine((value) => !value.includes(","), { error: "ambiguousNumber", abort: true })
      .refine((value) => /^\d{1,12}(\.\d{1,2})?$/.test(value) && Number(value) > 0, { error: "money" }),
  );
