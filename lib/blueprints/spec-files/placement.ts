import { isEqual, sortBy } from "es-toolkit";
import { castArray, get, set } from "es-toolkit/compat";
import { decode, encode, isValid } from "js-base64";
import { type Issue, joinPath } from "@/lib/platform/issues";
import { isObject, type Json, type JsonObject, objectOrEmpty } from "@/lib/platform/json";
import type { Field } from "@/lib/spec/field";
import { valueFromProvider } from "@/lib/spec/wire";
import type { Blueprint } from "../blueprint";
import { OWNER_TAG } from "../tags";
import { type ForeignResource, referenceIn, SECRET } from "./foreign";
/** A resource's properties under the names of a blueprint's fields. */
export interface Placed {
  values: JsonObject;
  /** For each path in the values, the path that it came from. */
  origins: Record<string, string>;
  notes: Issue[];
}

/** The same for `data_disk` and `dataDisks`, since Pulumi makes a plural of each block's name. */
function stem(name: string): string {
  return name
    .replace(/[_-]/g, "")
    .toLowerCase()
    .replace(/ies$/, "y")
    .replace(/sses$/, "ss")
    .replace(/(?<!s)s$/, "");
}

function isEmpty(value: Json | undefined): boolean {
  return (
    value === undefined ||
    value === null ||
    value === "" ||
    (typeof value === "object" && Object.values(value).every(isEmpty))
  );
}

/** APIs hold a script in base64, and providers take it either way. */
function plainScript(text: string): string {
  const decoded = isValid(text) ? decode(text) : text;
  return encode(decoded) === text && !/[^\P{Cc}\s]/u.test(decoded) ? decoded : text;
}

/** Puts each property in the field of the same name, or where the blueprint's `moves` say. */
export function placeProperties(
  { fields: topFields, translation }: Blueprint,
  { properties, recorded }: ForeignResource,
): Placed {
  const placed: Placed = { values: {}, origins: {}, notes: [] };
  const moves = new Map(
    Object.entries(translation?.moves ?? {}).map(([path, move]) => [
      path.split(".").map(stem).join("."),
      move,
    ]),
  );
  const note = (path: string, code: string): void => void placed.notes.push({ path, code });

  function place(field: Field, value: Json, from: string, to: string): void {
    const { control } = field;
    if (isEmpty(value)) return;
    if (placed.origins[to] && control.kind !== "group") {
      if (!isEqual(get(placed.values, to), value)) note(from, "givenTwice");
      return;
    }
    placed.origins[to] = from;
    if (control.kind === "secret" || value === SECRET) {
      set(placed.values, to, SECRET);
      return note(from, "secretLeftOut");
    }
    if (referenceIn(value) !== undefined) return void set(placed.values, to, value);
    if (control.kind === "group") {
      const [first, ...others] = castArray(value);
      if (others.length > 0) note(joinPath(from, 1), "givenTwice");
      return isObject(first) ? spread(control.fields, first, from, to) : note(from, "notTaken");
    }
    if (control.kind === "list" && typeof value === "object") {
      const isMap =
        isObject(value) &&
        control.item.control.kind === "group" &&
        "key" in control.item.control.fields &&
        !("key" in value);
      const rows = isMap
        ? Object.entries(value).map(([key, item]) => ({ key, value: item ?? null }))
        : castArray(value);
      return rows
        .filter((row) => !isEmpty(row) && objectOrEmpty(row).key !== OWNER_TAG)
        .forEach((row, index) =>
          place(control.item, row ?? null, joinPath(from, index), joinPath(to, index)),
        );
    }
    if (control.kind === "text" && control.multiline && typeof value === "string") {
      // Spot's provider keeps only the SHA-1 of a script.
      return /^[\da-f]{40}$/.test(value)
        ? note(from, "onlyHash")
        : void set(placed.values, to, plainScript(value));
    }
    const given = valueFromProvider(field, value);
    if (given !== undefined) set(placed.values, to, given);
    else if (!recorded) note(from, "doesNotApply");
  }

  function spread(fields: Record<string, Field>, object: JsonObject, from: string, to: string): void {
    const parent = stem(from.split(".").findLast((key) => /\D/.test(key)) ?? "");
    const named = (wanted: string): string | undefined =>
      Object.keys(fields).find((name) => stem(name) === wanted);
    const targets = Object.entries(object).map(([key, value]) => {
      const own = stem(key);
      const move =
        moves.get(`${parent}.${own}`) ??
        named(own) ??
        named(parent + own) ??
        named(`${parent}s${own}`) ??
        moves.get(own);
      return { key, value: value ?? null, move };
    });
    // An old name gives way to the present one, wherever that stands.
    const isOldName = ({ key, move }: (typeof targets)[number]): number =>
      Number(typeof move === "string" && move !== "" && stem(move) !== stem(key));
    for (const { key, value, move } of sortBy(targets, [isOldName])) {
      const source = joinPath(from, key);
      const field = typeof move === "string" && Object.hasOwn(fields, move) ? fields[move] : undefined;
      const [section] = castArray(value);
      if (isEmpty(value) || move === false) continue;
      if (field) place(field, value, source, joinPath(to, String(move)));
      else if (typeof move === "function" && referenceIn(value) === undefined)
        spread(fields, move(value), source, to);
      else if (move === "" && isObject(section)) spread(fields, section, source, to);
      else if (value || !recorded) note(source, value === SECRET ? "secretLeftOut" : "notTaken");
    }
  }

  spread(topFields, properties, "", "");
  return placed;
}
