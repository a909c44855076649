import { compact, isUndefined, mapValues, omitBy } from "es-toolkit";
import { get, set, unset } from "es-toolkit/compat";
import { Region } from "@/lib/clouds/region";
import { isError, type Issue, joinPath } from "@/lib/platform/issues";
import { isObject, type Json, type JsonObject, objectOrEmpty } from "@/lib/platform/json";
import { fieldAt, parentOf } from "@/lib/spec/paths";
import { isPlaceholder, NOT_GIVEN, pending, referenceIn } from "@/lib/spec/placeholders";
import type { Reading } from "@/lib/spec/read";
import type { Blueprint, Neighbours } from "../blueprint";
import { addDefaults, assumedIn, missingIn } from "./defaults";
import type { ForeignResource } from "./foreign";
import { inapplicableIn } from "./inapplicable";
import { placeProperties } from "./placement";
import { questionIssue } from "./questions";
import type { LoadedSpec, NamedBlueprint, Question } from "./spec-file";

/** One unknown word makes a whole list unknown. Unknown blocks become one placeholder at their list's end. */
function collapseUnknownRows(value: Json | undefined): Json | undefined {
  if (isObject(value)) return omitBy(mapValues(value, collapseUnknownRows), isUndefined);
  if (!Array.isArray(value)) return value;
  const open = value.find(isPlaceholder);
  const rows = value.filter((row) => !isPlaceholder(row)).map((row) => collapseUnknownRows(row) ?? null);
  return !open ? rows : rows.some(isObject) ? [...rows, open] : open;
}

/** Takes the placeholders out, and adds a question for each. */
function withoutPlaceholders(value: Json | undefined, path: string, questions: Question[]): Json | undefined {
  if (isPlaceholder(value)) return void questions.push({ field: path, dependsOn: referenceIn(value) });
  const inside = (item: Json | undefined, key: string | number): Json | undefined =>
    withoutPlaceholders(item, joinPath(path, key), questions);
  if (isObject(value)) return omitBy(mapValues(value, inside), isUndefined);
  return Array.isArray(value) ? value.map(inside).filter((row) => row !== undefined) : value;
}

/** Reads the values, with a placeholder wherever the wizard would have used its initial value. */
function readWithoutAssuming(blueprint: Blueprint, given: JsonObject): Reading {
  const reading = blueprint.read(given);
  const gaps = [...assumedIn(reading, given), ...missingIn(blueprint, reading, given)];
  for (const path of gaps) set(given, path, NOT_GIVEN);
  return gaps.length > 0 ? blueprint.read(given) : reading;
}

/** A field with a fault or a question inside it has no clean value, and keeps what the file says. */
function cleaned(given: JsonObject, { values, filled }: Reading, inapplicable: string[]): JsonObject {
  const spec = structuredClone(given);
  for (const { path, value } of filled) if (typeof value !== "object") set(spec, path, value);
  for (const path of inapplicable) unset(spec, path);
  return { ...values, ...spec };
}

function enclosing(path: string): string[] {
  return path ? [path, ...enclosing(parentOf(path))] : [];
}

/** Drops the issues at, inside or around a question, since they only say that it has no answer. */
function faultsIn({ issues }: Reading, open: Question[]): Issue[] {
  const asked = new Set(open.map(({ field }) => field));
  const around = new Set([...asked].flatMap(enclosing));
  return issues.filter(
    (issue) =>
      isError(issue) && !around.has(issue.path) && !enclosing(issue.path).some((path) => asked.has(path)),
  );
}

function regionOf(given: Json | undefined): { region?: string; question?: Question } {
  if (!given) return {};
  const region = Region.safeParse(given).data;
  const open = isPlaceholder(given) ? given : pending("region");
  return region ? { region } : { question: { field: "region", dependsOn: referenceIn(open) } };
}

/** `k8s` stays one word, and `gpuWorkers` becomes two. */
function deploymentName(label: string): string {
  const words =
    label
      .normalize("NFKC")
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .match(/[\p{L}\d]+/gu) ?? [];
  return words.join("-").toLowerCase();
}

/**
 * A value is carried over exactly, or it is a question with nothing filled in.
 * A file that another tool wrote is never refused for a value: the wizard shows each fault at its field.
 */
export function specOf(
  { id, blueprint }: NamedBlueprint,
  resource: ForeignResource,
  neighbours: Neighbours,
): LoadedSpec {
  const { translation, fields } = blueprint;
  const { address, name, recorded, apiBody } = resource;
  const { region: ownRegion, ...properties } = resource.properties;
  const { region, question } = regionOf(ownRegion || resource.region);
  const { values, origins, notes } = placeProperties(blueprint, { ...resource, properties });
  const given = objectOrEmpty(
    collapseUnknownRows({ ...values, ...translation?.implied(values, properties, neighbours) }),
  );
  const defaulted = new Set(apiBody ? [] : addDefaults(blueprint, given));
  const reading = apiBody ? blueprint.read(given) : readWithoutAssuming(blueprint, given);
  const inapplicable = inapplicableIn(blueprint, given, reading);

  const open: Question[] = [];
  const spec = objectOrEmpty(withoutPlaceholders(cleaned(given, reading, inapplicable), "", open));
  const isSecret = (path: string): boolean => fieldAt(fields, path)?.control.kind === "secret";
  const questions = compact([question, ...open.filter(({ field }) => !isSecret(field))]);
  const wasSet = (path: string): boolean =>
    !defaulted.has(path) && get(given, path) !== NOT_GIVEN && (!recorded || Boolean(get(given, path)));
  const explained = new Set(notes.map(({ path }) => path));
  const all: Issue[] = [
    ...faultsIn(reading, open).filter(({ path }) => !isSecret(path)),
    ...questions.filter(({ field }) => !explained.has(origins[field] ?? field)).map(questionIssue),
    ...inapplicable.filter(wasSet).map((path) => ({ path, code: "doesNotApply" })),
    ...assumedIn(reading, given).map((path) => ({ path, code: "assumed" })),
  ];
  const located = [...all.map((issue) => ({ ...issue, path: origins[issue.path] ?? issue.path })), ...notes];
  return {
    blueprintId: id,
    address,
    spec,
    questions,
    name: name && deploymentName(name),
    region,
    notes: located.map((note) => ({ ...note, path: joinPath(address, note.path) })),
  };
}
