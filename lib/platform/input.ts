import * as z from "zod";
import { CALENDAR } from "./calendar";
import { AppError, invalid } from "./errors";
import { type Issue, joinPath, toIssues } from "./issues";
import type { Json } from "./json";
import { foldNumber, foldText } from "./typing";

const MAX_NESTING = 16;

function jsonUpTo(depth: number): z.ZodType<Json, Json> {
  const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);
  if (depth === 0) return scalar;
  const inner = jsonUpTo(depth - 1);
  return z.union([scalar, z.array(inner), z.record(z.string(), inner.optional())]);
}

export const JsonObjectInput = z
  .record(z.string(), jsonUpTo(MAX_NESTING).optional())
  // OpenAPI gets a plain object, because each level of nesting would double the document.
  .meta({ additionalProperties: true });

/** Finds what must not get to a schema: nesting that would overflow its stack, and text that PostgreSQL cannot store. */
export function unreadableIn(value: unknown, path = "", depth = 1): Issue | undefined {
  if (typeof value === "string")
    return value.includes("\0") || !value.isWellFormed() ? { path, code: "notText" } : undefined;
  if (typeof value !== "object" || value === null) return undefined;
  if (depth > MAX_NESTING) return { path, code: "tooDeep", params: { limit: MAX_NESTING } };
  for (const [key, item] of Object.entries(value)) {
    const at = joinPath(path, key);
    const issue = unreadableIn(key, at, depth) ?? unreadableIn(item, at, depth + 1);
    if (issue) return issue;
  }
  return undefined;
}

/** Parses what a caller sent, or throws its faults by field. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, raw: unknown): z.output<Schema> {
  const unreadable = unreadableIn(raw);
  if (unreadable) throw invalid([unreadable]);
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

/** Reads one line of text as people type it, folding full-width forms and trimming the ends. */
export const TypedText = z.string().normalize("NFKC").trim();

export const DisplayName = z.string().trim().min(1, "required").max(80);

export const LifetimeDays = typedNumber(z.int().min(1).max(3650));

/** Accepts a number, or text that people typed for one. The API describes only the number. */
export function typedNumber(schema: z.ZodNumber): z.ZodType<number> {
  return z.preprocess((raw, context) => {
    if (typeof raw !== "string") return raw;
    const folded = foldNumber(foldText(raw).replace(/%$/, ""));
    if (folded.includes(",")) context.addIssue({ code: "custom", message: "ambiguousNumber" });
    return /^-?\d+(\.\d+)?$/.test(folded) ? Number(folded) : NaN;
  }, schema);
}

const YEARS = { first: CALENDAR.from.slice(0, 4), last: CALENDAR.to.slice(0, 4) };

/** Limits the year of a day, month or time. A refusal aborts, so that later checks never see such a date. */
export function inCalendar<Schema extends z.ZodType<string>>(schema: Schema): Schema {
  return schema.refine((date) => YEARS.first <= date.slice(0, 4) && date.slice(0, 4) <= YEARS.last, {
    error: "yearRange",
    params: YEARS,
    abort: true,
  });
}

export const Moment = inCalendar(z.iso.datetime({ offset: true, abort: true }));

export const MIN_PASSWORD_LENGTH = 12;

export const NewPassword = z.string().min(MIN_PASSWORD_LENGTH).max(200);

/** This is the browser's own rule, which also allows a host with no dot, such as `admin@localhost`. */
export const Email = TypedText.toLowerCase().max(254).regex(z.regexes.html5Email, "email");

export type FormValues = Record<string, FormDataEntryValue | null | undefined>;

/** Matches the name of an Alibaba Cloud RAM role. */
export const ROLE_ARN = /^acs:ram::\d+:role\/[\w.@-]+$/i;
