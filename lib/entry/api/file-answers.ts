import { get, set, unset } from "es-toolkit/compat";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { openQuestions, questionIssue } from "@/lib/blueprints/spec-files/questions";
import type { LoadedSpec } from "@/lib/blueprints/spec-files/spec-file";
import { invalid } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { fieldAt } from "@/lib/spec/paths";

interface Answers {
  /** By path. */
  values: Record<string, string>;
  region: string | undefined;
  /** The spec of the deployment, if it exists. */
  present?: JsonObject;
}

/** A file's spec with the caller's values in it. There is nobody to ask, so a question that stays open is refused. */
export function answeredSpec(
  blueprint: Blueprint,
  loaded: LoadedSpec,
  { values, region, present }: Answers,
): JsonObject {
  const unknown = Object.keys(values).filter((path) => !fieldAt(blueprint.fields, path));
  if (unknown.length > 0) throw invalid(unknown.map((path) => ({ path, code: "unknownField" })));

  const spec = structuredClone(loaded.spec);
  // What the file does not say keeps its value, except in a row, which can have moved.
  for (const { field, dependsOn } of loaded.questions)
    if (!dependsOn && !/\.\d/.test(field) && get(present, field) !== undefined)
      set(spec, field, get(present, field));
  for (const [path, value] of Object.entries(values)) set(spec, path, value);

  const open = [
    ...loaded.questions.filter(({ field }) => field === "region" && !region),
    ...openQuestions(blueprint, loaded.questions, spec),
  ];
  if (open.length > 0)
    throw invalid([...open.map(questionIssue), ...loaded.notes.filter(({ code }) => code === "needsPlan")]);
  // The file's values for the other answers no longer apply.
  if (loaded.questions.length > 0)
    for (const path of blueprint.read(spec).dropped) if (!Object.hasOwn(values, path)) unset(spec, path);
  return spec;
}
