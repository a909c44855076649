import * as z from "zod";
import { inCalendar, TypedText } from "@/lib/platform/input";
import { foldNumber } from "@/lib/platform/typing";

// These schemas are kept apart from the money and calendar helpers, so that pages can use those without loading Zod.

export const Day = inCalendar(z.iso.date({ abort: true }));

export const Month = inCalendar(
  z.string().regex(/^\d{4}-(0[1-9]|1[0-2])$/, { error: "malformed", abort: true }),
);

export const SpendCurrencyInput = z.object({
  currency: z.string().regex(/^[A-Z]{3}$/),
  sandbox: z.boolean(),
  converted: z.boolean().optional(),
});

/** Reads a sum of money as people type it. */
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

export const TypedCurrency = TypedText.toUpperCase().pipe(z.string().regex(/^[A-Z]{3}$/, "currencyCode"));
