import { chunk, isEqual, range } from "es-toolkit";
import { isObject, type Json } from "@/lib/platform/json";
import { isPendingId, isPlaceholder, onceKnown } from "@/lib/spec/placeholders";
import {
  distinct,
  entriesOf,
  fail,
  memberOf,
  toList,
  toMap,
  toNumber,
  toSet,
  toText,
  unlessFailed,
} from "./values";

export type Functions = Record<string, (...args: Json[]) => Json>;

/** Terraform has the same limit. */
const MAX_RANGE_LENGTH = 1024;

/** Waits for every element except pending ids, which are known to be distinct, non-empty texts. */
function withKnown(items: Json[], conclude: () => Json): Json {
  return onceKnown(
    items.filter((item) => !isPendingId(item)),
    conclude,
  );
}

function firstWhere(candidates: Json[], test: (value: Json) => boolean): Json {
  return candidates.find((value) => isPlaceholder(value) || test(value)) ?? fail();
}

/** These functions only rearrange, so a collection may hold placeholders. No argument is one itself. */
export const REARRANGING: Functions = {
  chunklist: (list, size) => (toNumber(size) > 0 ? chunk(toList(list), toNumber(size)) : [list]),
  compact: (list) =>
    withKnown(toList(list), () =>
      toList(list)
        .filter((item) => item !== null && item !== "")
        .map(toText),
    ),
  concat: (...lists) => lists.flatMap(toList),
  distinct: (list) => withKnown(toList(list), () => distinct(toList(list))),
  element: (list, index) => memberOf(list, toNumber(index) % toList(list).length),
  flatten(list) {
    const flat = (value: Json): Json[] => (Array.isArray(value) ? value.flatMap(flat) : [value]);
    const items = flat(toList(list));
    return withKnown(items.filter(isPlaceholder), () => items);
  },
  keys: (map) => entriesOf(toMap(map)).map(([key]) => key),
  length: (value) =>
    typeof value === "string" ? [...new Intl.Segmenter().segment(value)].length : entriesOf(value).length,
  merge: (...maps) => Object.fromEntries(maps.flatMap((map) => Object.entries(toMap(map ?? {})))),
  one: (list) => (toList(list).length > 1 ? fail() : (toList(list)[0] ?? null)),
  reverse: (list) => toList(list).toReversed(),
  slice: (list, from, to) =>
    toNumber(from) < 0 || toNumber(from) > toNumber(to) || toNumber(to) > toList(list).length
      ? fail()
      : toList(list).slice(toNumber(from), toNumber(to)),
  tolist: (list) => (list === null ? null : [...toList(list)]),
  tomap: (map) => (map === null ? null : toMap(map)),
  toset: (list) => (list === null ? null : withKnown(toList(list), () => toSet(toList(list)))),
  values: (map) => entriesOf(toMap(map)).map(([, value]) => value),
  zipmap: (keys, values) =>
    onceKnown(keys, () =>
      Object.fromEntries(toList(keys).map((key, index) => [toText(key), memberOf(values, index)])),
    ),
};

/** These functions pick one argument, so the others need not be known. */
export const PICKING: Functions = {
  coalesce: (...values) => firstWhere(values, (value) => value !== null && value !== ""),
  coalescelist: (...lists) => firstWhere(lists, (list) => toList(list ?? []).length > 0),
  lookup(map, key, ...[fallback]) {
    if (!isPlaceholder(map) && !isObject(map)) fail();
    const value = unlessFailed(() => memberOf(map, key));
    return value !== undefined ? value : fallback !== undefined ? fallback : fail();
  },
};

/** These functions need to know every element. */
export const INSPECTING: Functions = {
  alltrue: (list) => toList(list).every((item) => String(item) === "true"),
  anytrue: (list) => toList(list).some((item) => String(item) === "true"),
  contains: (list, value) => toList(list).some((item) => isEqual(item, value)),
  index(list, value) {
    const index = toList(list).findIndex((item) => isEqual(item, value));
    return index < 0 ? fail() : index;
  },
  range(...args) {
    const [start = 0, end = 0, step = end < start ? -1 : 1] = (args.length === 1 ? [0, ...args] : args).map(
      toNumber,
    );
    return Math.abs((end - start) / step) <= MAX_RANGE_LENGTH ? range(start, end, step) : fail();
  },
  setintersection: (first, ...others) =>
    toSet(
      toList(first).filter((item) =>
        others.every((other) => toList(other).some((one) => isEqual(one, item))),
      ),
    ),
  setunion: (...lists) => toSet(lists.flatMap(toList)),
  sort: (list) => toList(list).map(toText).sort(),
};
