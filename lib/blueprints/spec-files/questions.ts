import { mapValues, pickBy } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import type { Issue } from "@/lib/platform/issues";
import type { Json, JsonObject } from "@/lib/platform/json";
import type { Field } from "@/lib/spec/field";
import { fieldAt, liesIn, parentOf } from "@/lib/spec/paths";
import { NOT_GIVEN } from "@/lib/spec/placeholders";
import { isBlank } from "@/lib/spec/read";
import type { Blueprint } from "../blueprint";
import type { Question } from "./spec-file";

export function questionIssue({ field: path, dependsOn: reference }: Question): Issue {
  return reference ? { path, code: "dependsOn", params: { reference } } : { path, code: "notGiven" };
}

const IN_A_ROW = /^.*\.\d+(?=\.)/;

/** Keeps the questions whose field is still empty. A question inside a deleted row is dropped. */
function unanswered(questions: Question[], spec: JsonObject): Question[] {
  return questions.filter(({ field }) => {
    const [row] = IN_A_ROW.exec(field) ?? [];
    return isBlank(get(spec, field)) && (!row || get(spec, row) !== undefined);
  });
}

function isRow(path: string): boolean {
  return /\.\d+$/.test(path);
}

/** A file's question stands until its field has a value or is hidden. */
export function openQuestions(blueprint: Blueprint, questions: Question[], spec: JsonObject): Question[] {
  const open = unanswered(questions, spec).filter(({ field }) => fieldAt(blueprint.fields, field));
  if (open.length === 0) return [];
  // The reader reports a hidden field only if it has a value, so each open field gets a placeholder.
  const marked = structuredClone(spec);
  for (const { field } of open) set(marked, field, NOT_GIVEN);
  const { dropped } = blueprint.read(marked);
  return open.filter(({ field }) => !dropped.some((hidden) => liesIn(field, hidden)));
}

/** An empty text keeps both the form and the reader from using the field's initial value. */
function blankOf({ control, optional }: Field): Json | undefined {
  if (control.kind !== "group") return "";
  return optional
    ? undefined
    : mapValues(
        pickBy(control.fields, (field) => !field.optional),
        (field) => field && blankOf(field),
      );
}

/** Blanks each field whose question has no answer, so that no initial value fills it. */
export function withBlanks({ fields }: Blueprint, questions: Question[], spec: JsonObject): JsonObject {
  const blanks = unanswered(questions, spec).filter(
    ({ field }) => !isRow(field) && get(spec, field) === undefined,
  );
  if (blanks.length === 0) return spec;
  const blanked = structuredClone(spec);
  for (const { field: path } of blanks) {
    const field = fieldAt(fields, path);
    // A group that someone has removed stays removed.
    const removed = fieldAt(fields, parentOf(path))?.optional && get(spec, parentOf(path)) === undefined;
    if (field && !removed) set(blanked, path, blankOf(field));
  }
  return blanked;
}
