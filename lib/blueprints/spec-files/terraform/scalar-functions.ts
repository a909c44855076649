import { Decimal } from "decimal.js";
import { attempt, trim } from "es-toolkit";
import ipaddr from "ipaddr.js";
import { decode, encode, isValid } from "js-base64";
import { goJson } from "@/lib/platform/go-json";
import type { Json } from "@/lib/platform/json";
import { isCidr, prefixLength, subrange } from "@/lib/spec/cidr";
import { pending } from "@/lib/spec/placeholders";
import type { Functions } from "./collection-functions";
import { fail, toBoolean, toList, toNumber, toText } from "./values";

const VERB = /%(?:%|(0?)(\d{0,3})([sdv])|([^]?))/g;

/** Supports `%s`, `%d` and `%v`, with a width. */
function format(pattern: Json, ...args: Json[]): Json {
  let known = true;
  const text = toText(pattern).replace(VERB, (whole, zeros?: string, width?: string, verb?: string) => {
    if (whole === "%%") return "%";
    const value = args.shift();
    known &&= Boolean(verb) && typeof value !== "object" && !(zeros && String(value).startsWith("-"));
    if (!known) return "";
    if (verb === "d" && !Number.isInteger(toNumber(value))) fail();
    return toText(verb === "d" ? toNumber(value) : value).padStart(Number(width), zeros || " ");
  });
  return !known ? pending("format(…)") : args.length > 0 ? fail() : text;
}

function formatlist(pattern: Json, ...args: Json[]): Json {
  const lengths = new Set(args.filter(Array.isArray).map(({ length }) => length));
  const [length = 1] = lengths;
  if (lengths.size > 1) fail();
  return Array.from({ length }, (_none, index) =>
    format(pattern, ...args.map((arg) => (Array.isArray(arg) ? (arg[index] ?? null) : arg))),
  );
}

function replace(text: Json, search: Json, replacement: Json): Json {
  const [, pattern] = /^\/(.*)\/$/s.exec(toText(search)) ?? [];
  if (pattern === undefined) return toText(text).replaceAll(toText(search), () => toText(replacement));
  // Go and JavaScript differ on groups in a replacement, and on a pattern that matches nothing at all.
  const [, regex] = attempt(() => new RegExp(pattern, "gu"));
  return !regex || toText(replacement).includes("$") || regex.test("")
    ? pending("replace(…)")
    : toText(text).replace(regex, toText(replacement));
}

function substr(text: Json, offset: Json, length: Json): Json {
  const rest = [...new Intl.Segmenter().segment(toText(text))].slice(toNumber(offset));
  return (toNumber(length) < 0 ? rest : rest.slice(0, toNumber(length)))
    .map(({ segment }) => segment)
    .join("");
}

function cidrsubnet(prefix: Json, newBits: Json, number: Json): Json {
  const [block, bits, index] = [toText(prefix), toNumber(newBits), toNumber(number)];
  if (!isCidr(block)) return pending("cidrsubnet(…)");
  const length = prefixLength(block);
  if (length + bits > 32 || index < 0 || index >= 2 ** bits) fail();
  return subrange(`${ipaddr.IPv4.networkAddressFromCIDR(block).toString()}/${length}`, bits, index);
}

function jsondecode(text: Json): Json {
  const [error, value] = attempt((): Json => JSON.parse(toText(text)));
  return error ? fail() : value;
}

function ofTexts(work: (...texts: string[]) => Json): Functions[string] {
  return (...args) => work(...args.map(toText));
}

function ofNumbers(work: (...numbers: number[]) => number): Functions[string] {
  return (...args) => work(...args.map(toNumber));
}

/** These functions work on texts and numbers, and need to know all of their arguments. */
export const SCALAR: Functions = {
  abs: ofNumbers(Math.abs),
  base64decode: ofTexts((text) => (isValid(text) ? decode(text) : fail())),
  base64encode: ofTexts((text) => encode(text)),
  ceil: ofNumbers(Math.ceil),
  chomp: ofTexts((text) => text.replace(/(?<![\r\n])[\r\n]+$/, "")),
  cidrsubnet,
  endswith: ofTexts((text, end) => text.endsWith(end)),
  floor: ofNumbers(Math.floor),
  format,
  formatlist,
  join: (separator, ...lists) => lists.flatMap(toList).map(toText).join(toText(separator)),
  jsondecode,
  jsonencode: goJson,
  lower: ofTexts((text) => text.toLowerCase()),
  max: ofNumbers(Math.max),
  min: ofNumbers(Math.min),
  replace,
  split: ofTexts((separator, text) => (separator ? text.split(separator) : [...text])),
  startswith: ofTexts((text, start) => text.startsWith(start)),
  strcontains: ofTexts((text, part) => text.includes(part)),
  substr,
  sum: (list) => (toList(list).length > 0 ? Decimal.sum(...toList(list).map(toNumber)).toNumber() : fail()),
  tobool: (value) => (value === null ? null : toBoolean(value)),
  tonumber: (value) => (value === null ? null : toNumber(value)),
  tostring: (value) => (value === null ? null : toText(value)),
  trim: ofTexts((text, characters) => trim(text, [...characters])),
  trimprefix: ofTexts((text, start) => (text.startsWith(start) ? text.slice(start.length) : text)),
  trimspace: ofTexts((text) => text.trim()),
  trimsuffix: ofTexts((text, end) => (text.endsWith(end) ? text.slice(0, text.length - end.length) : text)),
  upper: ofTexts((text) => text.toUpperCase()),
};
