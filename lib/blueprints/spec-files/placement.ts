import { isEqual, memoize, sortBy } from "es-toolkit";
import { castArray, get, set } from "es-toolkit/compat";
import { type Issue, joinPath } from "@/lib/platform/issues";
import { isObject, type Json, type JsonObject, objectOrEmpty } from "@/lib/platform/json";
import type { Field } from "@/lib/spec/field";
import { isPlaceholder, pending, referenceIn, SECRET } from "@/lib/spec/placeholders";
import { plainScript } from "@/lib/spec/script-text";
import { valueFromProvider } from "@/lib/spec/wire";
import type { Blueprint, Move, Translation } from "../blueprint";
import { OWNER_TAG } from "../tags";
import type { ForeignResource } from "./foreign";

/** Holds a resource's properties under the names of a blueprint's fields. */
interface Placed {
  values: JsonObject;
  /** Maps each path in the values to the property that it came from. */
  origins: Record<string, string>;
  notes: Issue[];
}

/** `data_disk` and `dataDisks` have the same stem, because Pulumi makes a plural of each block's name. */
function stem(name: string): string {
  return name
    .replace(/[_-]/g, "")
    .toLowerCase()
    .replace(/ies$/, "y")
    .replace(/sses$/, "ss")
    .replace(/(?<!s)s$/, "");
}

const namesByStem = memoize(
  (fields: Record<string, Field>) =>
    new Map(
      Object.keys(fields)
        .toReversed()
        .map((name) => [stem(name), name]),
    ),
);

const movesByStem = memoize(
  (translation: Translation | undefined): Map<string, Move> =>
    new Map(
      Object.entries(translation?.moves ?? {}).map(([path, move]) => [
        path.split(".").map(stem).join("."),
        move,
      ]),
    ),
);

export function isEmpty(value: Json | undefined): boolean {
  return (
    value === undefined ||
    value === null ||
    value === "" ||
    (typeof value === "object" && Object.values(value).every(isEmpty))
  );
}

function holdsBlocks({ control, sentAsMap }: Field): boolean {
  return control.kind === "list" && control.item.control.kind === "group" && !sentAsMap;
}

/** Terraform 0.11 wrote a map as a block, and a list inside another pair of brackets. */
function rowsOf({ sentAsMap }: Field, item: Field, value: Json): Json[] {
  const { control } = item;
  if (control.kind !== "group") return [value].flat().flat();
  const isMap = (row: JsonObject): boolean =>
    sentAsMap
      ? row === value || !("key" in row)
      : row === value && "key" in control.fields && !("key" in row);
  return [value]
    .flat()
    .flatMap((row): Json[] =>
      isObject(row) && isMap(row)
        ? Object.entries(row).flatMap(([key, one]) => (one === null ? [] : [{ key, value: one }]))
        : [row],
    );
}

/** Puts each property in the field of the same name, or where the blueprint's `moves` say. */
export function placeProperties(
  { fields: topFields, translation }: Blueprint,
  { properties, recorded, unknown = [] }: ForeignResource,
): Placed {
  const placed: Placed = { values: {}, origins: {}, notes: [] };
  const moves = movesByStem(translation);
  const note = (path: string, code: string, params?: Issue["params"]): void =>
    void placed.notes.push({ path, code, ...(params && { params }) });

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
    if (isPlaceholder(value)) return void set(placed.values, to, value);
    if (control.kind === "group") {
      const [first, ...others] = castArray(value);
      if (others.length > 0) note(joinPath(from, 1), "givenTwice");
      if (isPlaceholder(first)) return void set(placed.values, to, first);
      return isObject(first) ? spread(control.fields, first, from, to) : note(from, "notTaken");
    }
    if (control.kind === "list" && typeof value === "object") {
      return rowsOf(field, control.item, value)
        .filter((row) => !isEmpty(row) && objectOrEmpty(row).key !== OWNER_TAG)
        .forEach((row, index) => place(control.item, row, joinPath(from, index), joinPath(to, index)));
    }
    if (control.kind === "text" && control.multiline && typeof value === "string") {
      // Spot's provider keeps only the SHA-1 of a script.
      const isHash = recorded && /^[\da-f]{40}$/.test(value);
      if (isHash) note(from, "onlyHash");
      return void set(placed.values, to, isHash ? pending("sha1(…)") : plainScript(value));
    }
    const given = valueFromProvider(field, value);
    if (given !== undefined) set(placed.values, to, given);
    else if (!recorded) note(from, "doesNotApply");
  }

  function spread(fields: Record<string, Field>, object: JsonObject, from: string, to: string): void {
    const parent = stem(from.split(".").findLast((key) => /\D/.test(key)) ?? "");
    const names = namesByStem(fields);
    const targets = Object.entries(object).map(([key, value]) => {
      const own = stem(key);
      const move =
        moves.get(`${parent}.${own}`) ??
        (Object.hasOwn(fields, key) ? key : undefined) ??
        names.get(own) ??
        names.get(parent + own) ??
        names.get(`${parent}s${own}`) ??
        moves.get(own);
      // A current name wins over an old one, so old names are placed last.
      const isOldName = Number(typeof move === "string" && move !== "" && stem(move) !== own);
      return { key, value: value ?? null, move, isOldName };
    });
    for (const { key, value, move } of sortBy(targets, ["isOldName"])) {
      const source = joinPath(from, key);
      const field = typeof move === "string" && Object.hasOwn(fields, move) ? fields[move] : undefined;
      const [section] = castArray(value);
      if (field && unknown.includes(source) && holdsBlocks(field))
        place(field, pending("dynamic"), source, joinPath(to, String(move)));
      if (isEmpty(value) || move === false) continue;
      if (field) place(field, value, source, joinPath(to, String(move)));
      else if (section === SECRET) note(source, "secretLeftOut");
      else if (isPlaceholder(section) && (move === "" || typeof move === "function"))
        note(source, "blockOpen", { reference: referenceIn(section) });
      else if (typeof move === "function") spread(fields, move(value), source, to);
      else if (move === "" && isObject(section)) spread(fields, section, source, to);
      else if (value || !recorded || move === null) note(source, "notTaken");
    }
  }

  spread(topFields, properties, "", "");
  return placed;
}
