import { get, set, unset } from "es-toolkit/compat";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { openQuestions, questionIssue } from "@/lib/blueprints/spec-files/questions";
import type { LoadedSpec } from "@/lib/blueprints/spec-files/spec-file";
import { invalid } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { fieldAt } from "@/lib/spec/paths";

interface Answers {
  /** The keys are the fields' paths. */
  values: Record<string, string>;
  region: string | undefined;
  /** This is the deployment's current spec, if the deployment exists. */
  present?: JsonObject;
}

/** Puts the caller's values into a file's spec. There is nobody to ask, so a question that stays open is refused. */
export function answeredSpec(
  blueprint: Blueprint,
  loaded: LoadedSpec,
  { values, region, present }: Answers,
): JsonObject {
  const unknown = Object.keys(values).filter((path) => !fieldAt(blueprint.fields, path));
  if (unknown.length > 0) throw invalid(unknown.map((path) => ({ path, code: "unknownField" })));

  const spec = structuredClone(loaded.spec);
  // A field that the file leaves open keeps its value, except in a list, whose rows can have moved.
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
  // A file has values for each possible answer, so drop those for the answers that were not given.
  if (loaded.questions.length > 0)
    for (const path of blueprint.read(spec).dropped) if (!Object.hasOwn(values, path)) unset(spec, path);
  return spec;
}
