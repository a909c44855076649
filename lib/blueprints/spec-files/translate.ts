import {
  groupBy,
  isUndefined,
  kebabCase,
  mapValues,
  omit,
  omitBy,
  partition,
  uniq,
  uniqBy,
} from "es-toolkit";
import { get, unset } from "es-toolkit/compat";
import { Region } from "@/lib/clouds/region";
import { invalid } from "@/lib/platform/errors";
import { isError, type Issue, joinPath, rootOf } from "@/lib/platform/issues";
import { isObject, type Json, objectOrEmpty } from "@/lib/platform/json";
import type { Coverage } from "../blueprint";
import { type ForeignResource, referenceIn } from "./foreign";
import { placeProperties } from "./placement";
import type { Kind, LoadedSpec, Question } from "./spec-file";
/** Takes the placeholders out, and says where the references among them stood. */
function withoutPlaceholders(value: Json | undefined, path: string, questions: Question[]): Json | undefined {
  const dependsOn = referenceIn(value);
  if (dependsOn) questions.push({ field: path, dependsOn });
  if (dependsOn !== undefined) return undefined;
  if (isObject(value))
    return omitBy(
      mapValues(value, (item, key) => withoutPlaceholders(item, joinPath(path, key), questions)),
      isUndefined,
    );
  if (!Array.isArray(value)) return value;
  // A word that is missing from a list is asked for at the list.
  const rows = value
    .map((row, index) => withoutPlaceholders(row, isObject(row) ? joinPath(path, index) : path, questions))
    .filter((row) => row !== undefined);
  return rows.length > 0 ? rows : undefined;
}

/** A file that another tool wrote is never refused for a value: the wizard shows each fault at its field. */
function specOf({ id, blueprint }: Kind, resource: ForeignResource): LoadedSpec {
  const { translation, fields } = blueprint;
  const { address, name, copies, recorded } = resource;
  const { region = resource.region, ...properties } = resource.properties;
  const { values, origins, notes } = placeProperties(blueprint, { ...resource, properties });
  if (copies !== undefined && translation?.copies) values[translation.copies] = copies;
  else if (copies !== undefined && copies !== 1) notes.push({ path: "count", code: "notTaken" });

  const questions: Question[] = [];
  const given = objectOrEmpty(
    withoutPlaceholders({ ...values, ...translation?.implied(values, properties) }, "", questions),
  );
  const reading = blueprint.read(given);
  const asked = uniqBy(questions, ({ field }) => field);
  const isAsked = (path: string): boolean => asked.some(({ field }) => `${field}.`.startsWith(`${path}.`));
  const faults = reading.issues.filter(
    (issue) => isError(issue) && !isAsked(issue.path) && fields[issue.path]?.control.kind !== "secret",
  );
  const assumed = Object.keys(reading.values).filter(
    (field) => given[field] === undefined && !isAsked(field),
  );

  // A field with a fault or a question inside it has no clean value, and keeps what the file says.
  const spec = {
    ...structuredClone(given),
    ...omitBy(reading.values, (_value, field) => given[field] === undefined && isAsked(String(field))),
  };
  for (const path of reading.dropped)
    if (!path.includes(".") || reading.values[rootOf(path)] === undefined) unset(spec, path);

  const all: Issue[] = [
    ...faults,
    ...asked.map(({ field, dependsOn }) => ({
      path: field,
      code: "dependsOn",
      params: { reference: dependsOn },
    })),
    ...reading.dropped
      .filter((path) => !recorded || get(given, path))
      .map((path) => ({ path, code: "doesNotApply" })),
    ...assumed.map((path) => ({ path, code: "assumed" })),
  ];
  return {
    blueprintId: id,
    address,
    spec,
    questions: asked,
    name: name && kebabCase(name),
    region: Region.safeParse(region).data,
    notes: [...all.map((issue) => ({ ...issue, path: origins[issue.path] ?? issue.path })), ...notes],
  };
}

function coverageOf({ blueprint }: Kind, { type }: ForeignResource): Coverage | undefined {
  return blueprint.coverage.find((one) => one.type === type || one.terraform === type);
}

/** A spec for each resource that a blueprint can hold. A queue or an addon goes into its cluster's. */
export function translateResources(kinds: Kind[], resources: ForeignResource[]): LoadedSpec[] {
  const taken = new Set<ForeignResource>();
  const specs = kinds.flatMap((kind) => {
    const fieldFor = (resource: ForeignResource): string | undefined =>
      coverageOf(kind, resource)?.renamed?.[""];
    const [parts, wholes] = partition(
      resources.filter((resource) => coverageOf(kind, resource)),
      (resource) => Boolean(fieldFor(resource)),
    );
    return wholes.map((whole) => {
      const own = parts.filter(
        ({ properties: { cluster_id: snake, clusterId = snake } }) =>
          (whole.id && clusterId === whole.id) || referenceIn(clusterId)?.startsWith(`${whole.address}.`),
      );
      const lists = mapValues(
        groupBy(own, (part) => fieldFor(part) ?? ""),
        (rows) => rows.map(({ properties }) => omit(properties, ["cluster_id", "clusterId"])),
      );
      for (const resource of [whole, ...own]) taken.add(resource);
      return specOf(kind, {
        ...whole,
        properties: { ...coverageOf(kind, whole)?.given, ...whole.properties, ...lists },
      });
    });
  });
  const types = uniq(resources.filter((resource) => !taken.has(resource)).map(({ type }) => type)).join(", ");
  if (specs.length === 0)
    throw invalid([{ path: "", code: "nothingToLoad", params: { types: types || "none" } }]);
  const others = types ? [{ path: "", code: "otherResources", params: { types } }] : [];
  return specs.map((spec) => ({ ...spec, notes: [...spec.notes, ...others] }));
}
