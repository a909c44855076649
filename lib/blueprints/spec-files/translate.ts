import { groupBy, mapValues, omit, partition, uniq } from "es-toolkit";
import { invalid } from "@/lib/platform/errors";
import { firstIssues, type Issue, joinPath, MAX_FILE_ISSUES } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { isPendingId, isPlaceholder, referenceIn } from "@/lib/spec/placeholders";
import type { Coverage } from "../blueprint";
import { withCopiesMerged } from "./copies";
import type { ForeignResource } from "./foreign";
import { neighboursIn } from "./neighbours";
import type { LoadedSpec, NamedBlueprint } from "./spec-file";
import { specOf } from "./spec-of";

const MAX_TYPES_NAMED = 30;
const MAX_NOTES_PER_FILE = 50_000;

function coverageOf({ blueprint }: NamedBlueprint, { type }: ForeignResource): Coverage | undefined {
  return blueprint.coverage.find((one) => one.type === type || one.terraform === type);
}

/** Makes a separate resource of the properties that belong to another blueprint. */
function withPartsSplitOff(blueprints: NamedBlueprint[], resource: ForeignResource): ForeignResource[] {
  const { translation } = blueprints.find((named) => coverageOf(named, resource))?.blueprint ?? {};
  const split = translation?.split?.(resource.properties, resource.id);
  if (!split) return [resource];
  const { rest, type, suffix, properties } = split;
  return [
    { ...resource, properties: rest },
    { ...resource, type, id: undefined, name: `${resource.name}-${suffix}`, properties },
  ];
}

/** A cluster and every reference to it get the same key, even a reference with an unknown index. */
function keyOf(id: JsonObject[string]): string {
  if (!isPlaceholder(id)) return `=${id}`;
  return isPendingId(id) ? `=${id}` : `~${referenceIn(id).split(/[.[]/, 2).join(".")}`;
}

/** Makes a spec of each resource that this blueprint can hold. A queue or addon joins its cluster's spec. */
function specsOf(
  named: NamedBlueprint,
  resources: ForeignResource[],
  byId: Map<string, ForeignResource>,
  taken: Set<ForeignResource>,
): LoadedSpec[] {
  const { translation, coverage } = named.blueprint;
  const fieldFor = (resource: ForeignResource): string | undefined =>
    coverageOf(named, resource)?.renamed?.[""];
  const [parts, parents] = partition(
    resources.filter((resource) => coverageOf(named, resource)),
    (resource) => Boolean(fieldFor(resource)),
  );
  const partsOf = groupBy(parts, ({ properties }) => keyOf(properties.cluster_id ?? properties.clusterId));
  for (const parent of parents) taken.add(parent);
  const merged = translation?.copies
    ? withCopiesMerged(parents, translation.copies, coverage[0] ?? {})
    : parents;
  return merged.map((parent) => {
    const own = [
      ...(partsOf[keyOf(parent.id)] ?? []),
      ...(partsOf[`~${parent.copyOf?.address ?? parent.address}`] ?? []),
    ];
    for (const part of own) taken.add(part);
    const lists = mapValues(
      groupBy(own, (part) => fieldFor(part) ?? ""),
      (rows) => rows.map(({ properties, copies }) => copies ?? omit(properties, ["cluster_id", "clusterId"])),
    );
    const properties = { ...coverageOf(named, parent)?.given, ...parent.properties, ...lists };
    const notes: Issue[] = [];
    if (parent.copies) {
      const params = { reference: referenceIn(parent.copies) };
      notes.push({ path: joinPath(parent.address, "count"), code: "copiesOpen", params });
    }
    const spec = specOf(named, { ...parent, properties }, neighboursIn(byId, taken, notes));
    return { ...spec, notes: [...spec.notes, ...notes] };
  });
}

/** A Terraform plan resolves these references, but not future ids or values that the file leaves out. */
const EVALUATED_IN_PLAN = /^(var|local|data|module|terraform)\.|^(?!sensitive|base64decode)\w+\(/;

function needsPlan({ questions, notes }: LoadedSpec): boolean {
  return (
    notes.some(({ code }) => code === "copiesOpen" || code === "blockOpen") ||
    questions.some(({ dependsOn }) => EVALUATED_IN_PLAN.test(dependsOn))
  );
}

/** A file's specs share a limit on notes. `notTaken` notes say the least, so they are dropped first. */
function limitNotes(notes: Issue[], specs: number): Issue[] {
  const [minor, major] = partition(notes, ({ code }) => code === "notTaken");
  const limit = Math.min(MAX_FILE_ISSUES, Math.floor(MAX_NOTES_PER_FILE / specs));
  return notes.length > limit ? firstIssues([...major, ...minor], limit) : notes;
}

export function translateResources(blueprints: NamedBlueprint[], given: ForeignResource[]): LoadedSpec[] {
  const resources = given.flatMap((resource) => withPartsSplitOff(blueprints, resource));
  const byId = new Map(resources.flatMap((resource) => (resource.id ? [[resource.id, resource]] : [])));
  const taken = new Set<ForeignResource>();
  const specs = blueprints.flatMap((named) => specsOf(named, resources, byId, taken));

  const otherTypes = uniq(resources.filter((resource) => !taken.has(resource)).map(({ type }) => type));
  const listed =
    otherTypes.length > MAX_TYPES_NAMED ? [...otherTypes.slice(0, MAX_TYPES_NAMED), "…"] : otherTypes;
  const types = listed.join(", ");
  const hasModules = otherTypes.some((type) => type.startsWith("module."));
  const offer = given.some(({ recorded }) => recorded) ? [] : [{ path: "", code: "needsPlan" }];
  if (specs.length === 0)
    throw invalid([
      { path: "", code: "nothingToLoad", params: { types: types || "none" } },
      ...(hasModules ? offer : []),
    ]);
  const others = types ? [{ path: "", code: "otherResources", params: { types } }] : [];
  return specs.map((spec) => ({
    ...spec,
    notes: [
      ...limitNotes(spec.notes, specs.length),
      ...(hasModules || needsPlan(spec) ? offer : []),
      ...others,
    ],
  }));
}
