import * as z from "zod";
import { typedNumber, TypedText } from "@/lib/platform/input";
import type { Issue } from "@/lib/platform/issues";
import type { Json } from "@/lib/platform/json";
import type { Field } from "@/lib/spec/field";
import type { Filled, Reading } from "@/lib/spec/read";

export const FieldLimit = z
  .object({
    /** A path looks like `queues.0.maxCount`. */
    path: z.string().max(200),
    min: typedNumber(z.number()).optional(),
    max: typedNumber(z.number()).optional(),
    values: z.array(TypedText.min(1).max(200)).min(1).max(100).optional(),
  })
  .refine(({ min, max, values }) => [values, min, max].some((bound) => bound !== undefined), {
    path: ["max"],
    error: "required",
  });
export type FieldLimit = z.infer<typeof FieldLimit>;

/** Lists the values of a spec that a limit can bound. A list of words counts as one value. */
export function limitable({ filled }: Reading): Filled[] {
  const isScalar = ({ control }: Field): boolean =>
    ["number", "picker", "choice", "text"].includes(control.kind);
  return filled.filter(({ path, field }) =>
    field.control.kind === "list" ? isScalar(field.control.item) : isScalar(field) && !/\.\d+$/.test(path),
  );
}

export function limitIssue(
  { path, min = -Infinity, max = Infinity, values }: FieldLimit,
  given: Json | undefined,
): Issue | undefined {
  if (given === undefined) return { path, code: "required" };
  if (values)
    return [given].flat().every((one) => values.includes(String(one)))
      ? undefined
      : { path, code: "oneOf", params: { values: values.join(", ") } };
  if (!(Number(given) >= min)) return { path, code: "minValue", params: { limit: min } };
  return Number(given) > max ? { path, code: "maxValue", params: { limit: max } } : undefined;
}
