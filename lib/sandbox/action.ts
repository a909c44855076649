import * as z from "zod";
import { type Json, type JsonObject, parseJson } from "@/lib/platform/json";
import { Refusal } from "./refusal";
import type { Place } from "./tenant";

// What an API action is, and how it reads its parameters and pages its answer.

export type Params = Record<string, string | undefined>;
export type Action = (params: Params, place: Place) => Json;

const DEFAULT_PAGE_SIZE = 10;

function sizeOf(asked: string | undefined, max: number): number {
  const size = Number(asked ?? DEFAULT_PAGE_SIZE);
  if (!(size >= 1 && size <= max))
    throw new Refusal("InvalidParameter", `The page size must be 1 to ${max}.`);
  return size;
}

/** The keys that a list sits under. Alibaba Cloud's older APIs have two, as in `{ Vpcs: { Vpc: [...] } }`. */
type ListKeys = [outer: string, inner?: string];

function wrap([outer, inner]: ListKeys, items: Json[]): JsonObject {
  return { [outer]: inner ? { [inner]: items } : items };
}

export function byNumber(params: Params, max: number, listKeys: ListKeys, items: Json[]): JsonObject {
  const PageSize = sizeOf(params.PageSize, max);
  const PageNumber = Number(params.PageNumber ?? 1);
  const page = items.slice((PageNumber - 1) * PageSize, PageNumber * PageSize);
  return { ...wrap(listKeys, page), PageNumber, PageSize, TotalCount: items.length };
}

/** A page may hold fewer items than were asked for, which exposes a client that stops at a short page. */
export function byToken(params: Params, max: number, listKeys: ListKeys, items: Json[]): JsonObject {
  const start = Number(params.NextToken ?? 0);
  const end = start + Math.min(sizeOf(params.MaxResults, max), 100);
  return { ...wrap(listKeys, items.slice(start, end)), NextToken: end < items.length ? String(end) : "" };
}

type ListItems = (params: Params, place: Place) => Json[];

/** An action that lists items and pages them by number. */
export function listByNumber(max: number, listKeys: ListKeys, list: ListItems): Action {
  return (params, place) => byNumber(params, max, listKeys, list(params, place));
}

/** An action that lists items and pages them by token. */
export function listByToken(max: number, listKeys: ListKeys, list: ListItems): Action {
  return (params, place) => byToken(params, max, listKeys, list(params, place));
}

export function required(params: Params, name: string): string {
  const value = params[name];
  if (!value) throw new Refusal("MissingParameter", `The parameter ${name} is required.`);
  return value;
}

/** The values of a list parameter, sent as `Name.1`, `Name.2` and so on. */
export function listParam(params: Params, name: string): string[] {
  return Object.entries(params).flatMap(([key, value]) =>
    key.startsWith(`${name}.`) && value ? [value] : [],
  );
}

/** A filter that was not given matches everything. */
export function matches(wanted: string | undefined, actual: Json | undefined): boolean {
  return !wanted || wanted === actual;
}

/** Reads a parameter that holds JSON. */
export function jsonParam<T>(params: Params, name: string, schema: z.ZodType<T>): T {
  const text = required(params, name);
  const { data, error } = schema.safeParse(parseJson(text));
  if (error) throw new Refusal("InvalidParameter", `${name}: ${z.prettifyError(error)}`);
  return data;
}

/** ECS gives times in UTC, in whole seconds. */
export function isoSeconds(time: Date | number): string {
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}
