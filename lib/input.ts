import * as z from "zod";
import { AppError, invalid } from "@/lib/errors";
import { toIssues } from "@/lib/spec/issues";

export const JsonObjectInput = z.record(z.string(), z.json());

/** Parses what a caller sent, or throws its faults by field. */
export function parseInput<T>(schema: z.ZodType<T>, raw: unknown): T {
  const result = schema.safeParse(raw);
  if (!result.success) throw invalid(toIssues(result.error));
  return result.data;
}

/** A malformed id is answered like an unknown one. */
export function parseId(raw: unknown): string {
  const result = z.uuid().safeParse(raw);
  if (!result.success) throw new AppError("notFound");
  return result.data;
}

/** One line of text as people type it: full-width forms are folded and the ends trimmed. */
export const TypedText = z.string().normalize("NFKC").trim();

export const DisplayName = z.string().trim().min(1, "required").max(80);
